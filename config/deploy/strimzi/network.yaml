# What gives a pod the card, and an address on it. Replace ens1f0 and the addresses.

# For k8s-rdma-shared-dev-plugin, which then offers the resource rdma/shared.
apiVersion: v1
kind: ConfigMap
metadata:
  name: rdma-devices
  namespace: kube-system
data:
  config.json: |
    {"configList": [{"resourceName": "shared", "rdmaHcaMax": 16, "selectors": {"ifNames": ["ens1f0"]}}]}
---
# For Multus, in the workers' namespace. A pod's usual address belongs to no RDMA device.
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: rdma
spec:
  # The range is small, since stream senders name every address that a worker may get.
  config: |
    {"cniVersion": "0.3.1", "type": "macvlan", "master": "ens1f0", "mode": "bridge",
     "ipam": {"type": "whereabouts", "range": "192.0.2.0/24", "range_start": "192.0.2.11", "range_end": "192.0.2.14"}}
