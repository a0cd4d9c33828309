# SPDX-License-Identifier: GPL-2.0
#
# The exporter on each node of a Kubernetes cluster. Each node needs the module loaded.
# Build the image from the Containerfile, push it, and put its name below.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cgperf
  labels:
    app.kubernetes.io/name: cgperf
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cgperf
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cgperf
    spec:
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: cgperf
          image: localhost/cgperf
          args: [serve, --listen, ":9724", --names, --delays, --leaves]
          # Scrape it with honor_labels, or this pod's labels will replace each series' own.
          ports:
            - name: metrics
              containerPort: 9724
          # Kubernetes gives the host's cgroup namespace only to a privileged container.
          # That also passes perf_event_paranoid=3. CAP_SYS_ADMIN is given up before listening.
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          # The names of these logs give each container's name, pod and namespace.
          volumeMounts:
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: container-logs, mountPath: /var/log/containers, readOnly: true}
      volumes:
        - {name: pod-logs, hostPath: {path: /var/log/pods}}
        - {name: container-logs, hostPath: {path: /var/log/containers}}
