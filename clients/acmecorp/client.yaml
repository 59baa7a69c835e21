# A fictional example. Map a channel to try it, or delete the folder.
name: Acme Corp
# channels: [slack:C0123ABC]
# shared_channels: [slack:C0456DEF]
# approvers: [slack:U0123ABC]
# approvals: { separate_approver: true }
