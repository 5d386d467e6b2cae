#!/usr/bin/env bash
# A Longtail job on a Spark cluster, whose nodes have Longtail installed under the same Python path:
#   infra/spark-submit.sh spark://HOST:7077 build latest --languages hsb,dsb --out s3://BUCKET/sorbian
# For GPUs, add spark.executor.resource.gpu.amount=1 and its discoveryScript. Only the tasks that use one ask for it.
set -euo pipefail
master=$1
shift

# The work is done in Python, outside the JVM's heap: 2 GB for each core.
exec spark-submit --master "$master" \
  --conf spark.pyspark.python="${PYSPARK_PYTHON:-$(command -v python3)}" \
  --conf spark.executor.memory=2g \
  --conf spark.executor.cores="${EXECUTOR_CORES:-4}" \
  --conf spark.executor.memoryOverhead="$((2 * ${EXECUTOR_CORES:-4}))g" \
  "$(dirname "$0")/spark_main.py" "$@" --engine spark
