package result_test

import (
	"fmt"
	"log"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/result"
)

func ExampleMerge() {
	var shards []result.Result
	for _, path := range []string{"../testdata/stored/1/distance.0.json", "../testdata/stored/1/distance.1.json"} {
		shard, err := result.Load(path)
		if err != nil {
			log.Fatal(err)
		}
		shards = append(shards, shard)
	}
	merged, err := result.Merge(shards...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(merged.(*tubular.DistanceResult).Rows), "rows")
	// Output: 3 rows
}
