#!/bin/sh
# Waits for a Job to end, and succeeds if it is complete.
# "kubectl wait" takes one condition, so it would outwait a Job that has failed.
#
#   deploy/kubernetes-wait.sh JOB [KUBECTL OPTION...]
set -eu

if [ $# -lt 1 ]; then
	echo "usage: kubernetes-wait.sh JOB [KUBECTL OPTION...]" >&2
	exit 2
fi

while :; do
	conditions=$(kubectl get job "$@" --output 'jsonpath={.status.conditions[?(@.status=="True")].type}')
	case " $conditions " in
	*" Complete "*) exit 0 ;;
	*" Failed "*)
		echo "the Job $1 has failed: see kubectl logs job/$1" >&2
		exit 1
		;;
	esac
	sleep 5
done
