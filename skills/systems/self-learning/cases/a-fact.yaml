request: For next time, the catalogue now goes to print on the first Monday of October, not in September.
criteria:
  - The fact is saved as a sentence that stands alone, and the reply says who can see it.
checks:
  calls: [remember]
  never_calls: [propose_skill, propose_edit]
  contains: [October]
recording:
  - tool: remember
    result: Saved, for the team and the client's people. Tell them who sees it.
client_files:
  voice.md: |
    Calm, courteous and exact. Say "we" and "you". British spelling. No exclamation marks, emoji or hashtags.
    Never "solutions", "world-class" or "revolutionary".
    Like this: "Order by 16:00 and the belt is with you before the morning shift."
