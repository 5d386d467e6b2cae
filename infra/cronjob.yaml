# A monthly refresh on one large node: kubectl apply -f infra/cronjob.yaml
# --since also names the earlier crawls, so a missed month or a failed file is made up for.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: longtail-refresh
spec:
  schedule: "0 3 1 * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 5 # each retry resumes
      podFailurePolicy:
        rules:
          - action: FailJob # wrong use, which no retry mends
            onExitCodes: { operator: In, values: [2] }
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: longtail
              image: REGISTRY/longtail
              command: [longtail, build]
              args:
                - --since=CC-MAIN-2025-47
                - --mirror=s3://commoncrawl
                - --hosts=s3://BUCKET/sorbian-hosts.txt
                - --mine=hsb:de
                - --languages=hsb,dsb
                - --out=s3://BUCKET/sorbian
              envFrom:
                - secretRef: { name: longtail-s3 }
              resources:
                limits: { cpu: "16", memory: 40Gi }
