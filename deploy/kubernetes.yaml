# Runs one shard of a tubular command in each pod of an Indexed Job.
#
# The volume claim "tubular" must be writable from every node, and hold the
# Linux binary, the model and the data. Edit args, and keep SHARDS equal to
# completions. Then:
#
#   kubectl apply -f deploy/kubernetes.yaml
#   deploy/kubernetes-wait.sh tubular
#   tubular merge shards/*.json        # wherever the volume is mounted
apiVersion: batch/v1
kind: Job
metadata:
  name: tubular
spec:
  completionMode: Indexed
  completions: 16
  parallelism: 16
  backoffLimit: 16
  podFailurePolicy:
    rules:
      # Exit code 2 is bad input, which no retry will cure.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tubular
          image: busybox:1.37 # the binary is static, and needs only a shell
          workingDir: /data
          env:
            - {name: SHARDS, value: "16"}
          command:
            - sh
            - -euc
            - |
              mkdir -p shards
              shard=shards/$JOB_COMPLETION_INDEX.json
              # Two pods of one index can overlap, and they have one hostname.
              part=$(mktemp "$shard.XXXXXX")
              trap 'rm -f "$part"' EXIT
              ./tubular "$@" --shard "auto/$SHARDS" --json >"$part"
              chmod +r "$part"
              mv "$part" "$shard"
            - sh
          args: [audit, model.onnx, data.csv]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2"} # tubular uses as many threads as this allows
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: tubular}
