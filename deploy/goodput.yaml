# Made by scripts/manifests. Goodput with the right to observe; apply crds/ first.
apiVersion: v1
kind: Namespace
metadata: {name: goodput-system}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: goodput
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [goodput.dev]
    resources:
      - gpupools
      - nodehealthpolicies
      - pauses
      - poolautoscalers
      - storagetiers
      - workloadautoscalers
    verbs: [get, list, watch]
  - apiGroups: [goodput.dev]
    resources: [nodereports, queuereports, workloadreports]
    verbs: [get, list, watch, create, patch, delete]
  - {apiGroups: [goodput.dev], resources: [costreports], verbs: [get, list, create, patch, delete]}
  - apiGroups: [goodput.dev]
    resources:
      - gpupools/status
      - nodehealthpolicies/status
      - nodereports/status
      - poolautoscalers/status
      - queuereports/status
      - storagetiers/status
      - workloadautoscalers/status
      - workloadreports/status
    verbs: [patch]
  # What decides where a pod fits, and whether it may be moved.
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - apiGroups: [scheduling.volcano.sh, scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  # Which tiers a pod reads from, which team it is in, and how large a tier is.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [list]}
  - {apiGroups: [data.fluid.io], resources: [dataloads, datasets], verbs: [list, watch]}
  # When a running Job ends at the latest.
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  # The pods that a Volcano Job will have, once the cluster is large enough for it.
  - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  # GPUs that come by resource claims.
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [list, watch]
  # Work that waits for the cluster before it has pods, and whether Kueue has quota for it.
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, resourceflavors, workloads]
    verbs: [list, watch]
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [list, watch]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [list, watch]}
  # An autoscaler in Observe mode has to see the groups that it would resize.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinepools, machines, machinesets]
    verbs: [get, list, watch]
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [get, list, watch]}
  # A WorkloadAutoscaler's target may be of any kind.
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
---
# Whoever may see a namespace may see what its workloads cost, and why they wait.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: goodput-view
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [goodput.dev]
    resources: [queuereports, workloadautoscalers, workloadreports]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: goodput
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: goodput}
subjects:
  - {kind: ServiceAccount, name: goodput, namespace: "goodput-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [goodput-operator]
    verbs: [get, update]
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: goodput}
subjects:
  - {kind: ServiceAccount, name: goodput, namespace: "goodput-system"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: goodput
      app.kubernetes.io/instance: "goodput"
      app.kubernetes.io/component: operator
---
apiVersion: v1
kind: Service
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/component: operator
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: goodput
      app.kubernetes.io/instance: "goodput"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/instance: goodput
        app.kubernetes.io/name: goodput
    spec:
      serviceAccountName: goodput
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      tolerations:
      - effect: NoSchedule
        key: status-taint.cluster-autoscaler.kubernetes.io/goodput-degraded
        operator: Exists
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: goodput
              app.kubernetes.io/instance: "goodput"
              app.kubernetes.io/component: operator
      containers:
        - name: operator
          image: "goodput:0.2.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          command: [goodput-operator]
          args:
            - --listen=:8080
            - --namespace=goodput-system
            - --interval=15s
            - --lease-duration=15s
            - --log-level=info
            - "--scheduler-name=goodput"
            - "--scrape=gpu-operator,gke-managed-system,monitoring,kube-system,default+hostPath,dcgm-exporter+hostPath,gpu-monitoring+hostPath,gpu-operator-resources+hostPath,nvidia+hostPath,nvidia-gpu-operator+hostPath,observability+hostPath,prometheus+hostPath/app in (nvidia-dcgm-exporter,nvidia-dcgm-exporter-dra):9400"
            - "--scrape=gpu-operator,gke-managed-system,monitoring,kube-system,default+hostPath,dcgm-exporter+hostPath,gpu-monitoring+hostPath,gpu-operator-resources+hostPath,nvidia+hostPath,nvidia-gpu-operator+hostPath,observability+hostPath,prometheus+hostPath/app.kubernetes.io/name in (dcgm-exporter,gke-managed-dcgm-exporter):9400"
            - "--scrape=monitoring,kube-system,default+hostPath,kube-prometheus-stack+hostPath,observability+hostPath,prometheus+hostPath/app.kubernetes.io/name=prometheus-node-exporter:9100"
            - --scrape=goodput-system/app.kubernetes.io/instance=goodput,app.kubernetes.io/component=agent:9477
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          volumeMounts:
      volumes:
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: goodput-agent
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: goodput
      app.kubernetes.io/instance: "goodput"
      app.kubernetes.io/component: agent
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: goodput
        app.kubernetes.io/instance: "goodput"
        app.kubernetes.io/component: agent
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostNetwork: false
      # It must stay on a tainted node to see it recover.
      tolerations: [{operator: Exists}]
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: goodput:0.2.0
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          command: [goodput-agent]
          args:
            - --listen=:9477
            - --proc=/host/proc
            - --sys=/host/sys
            - --disable=smart,xids
            - --disable=ethtool
            - --disable=mountstats,fuse
            - --disable=nvml,nvml_pcie
          ports:
            - {name: metrics, containerPort: 9477}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 10m
              memory: 32Mi
          volumeMounts:
            - name: proc
              mountPath: /host/proc
              readOnly: true
            - name: sys
              mountPath: /host/sys
              readOnly: true
      volumes:
        - {name: proc, hostPath: {path: /proc}}
        - {name: sys, hostPath: {path: /sys}}
