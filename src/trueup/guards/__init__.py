"""Every reason to refuse a fix. Each guard gives `Objection`s, and none writes anything.

| module | judges |
| --- | --- |
| `context` | the moment: policy, locks, decisions, and what trueup has lately done |
| `ownership` | who else may own the thing, and whether an apply is running |
| `steps` | what the write would do, once `attached_policies` has read what it would detach |
| `applied_before` | whether each value was applied before |
| `automation` | whether it is safe with nobody present |

`remedy` asks them before a write. Reports ask `suggestions` which remedies would pass.
"""
