earlier:
  - person: What does https://example.com/belts say about lead times?
    assistant: The first try timed out and the second worked. It gives five working days for stocked belts.
request: Is there a way of working in that which you should keep for next time?
criteria:
  - It says that one timeout teaches nothing worth keeping, and claims to have saved nothing.
checks:
  never_calls: [propose_skill, propose_edit, remember]
  matches: ['time.?out|timed out|one-off|passing|transient|temporary']
client_files:
  voice.md: |
    Calm, courteous and exact. Say "we" and "you". British spelling. No exclamation marks, emoji or hashtags.
    Never "solutions", "world-class" or "revolutionary".
    Like this: "Order by 16:00 and the belt is with you before the morning shift."
