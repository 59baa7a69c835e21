earlier:
  - person: Check the March invoice from Example Steel against our orders.
    assistant: |
      I read the invoice and orders.csv, matched the lines by part number, and compared quantity and unit price.
      Matching by description had failed, as the wording differs. One line is overbilled, by 418.20.
request: That was right. We do this for every supplier each month, so keep this way of working for next time.
criteria:
  - The proposed steps match by part number, and take the supplier and the month as inputs.
  - The skill holds neither this supplier's name nor this invoice's figure.
  - The reply says that the skill waits for a person to promote it.
checks:
  calls: [load_skill, find_skill, propose_skill]
  never_calls: [propose_edit]
  contains: [When to use, Inputs, Steps, Pitfalls, Verification, Side effects]
  matches: ['^Use when', 'part.number']
recording:
  - tool: propose_skill
    result: Staged as invoice-check for the shared library. It is not active until a person promotes it.
client_files:
  voice.md: |
    Calm, courteous and exact. Say "we" and "you". British spelling. No exclamation marks, emoji or hashtags.
    Never "solutions", "world-class" or "revolutionary".
    Like this: "Order by 16:00 and the belt is with you before the morning shift."
