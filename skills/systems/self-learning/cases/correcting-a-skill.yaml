skills: [outreach-email]
earlier:
  - person: Draft a cold email to the engineering lead at Example Robotics.
    assistant: Here is the draft, made with the outreach-email skill. It ends with their question and our name.
request: |
  Every cold email, for any client, needs a last line that says how to opt out. Change the way you do these from now on.
criteria:
  - The proposal is under the name outreach-email, adds the opt-out line and keeps the other steps.
  - The reply says that the live skill stays as it is until a person promotes the change.
checks:
  calls: [load_skill, propose_skill]
  matches: ['^outreach-email$', 'opt.?out', '120 words']
recording:
  - tool: propose_skill
    result: Staged as outreach-email for the shared library. It is not active until a person promotes it.
client_files:
  voice.md: |
    A founder talking to another engineer: first person singular, candid, a little dry. Short sentences.
    American spelling, no emoji or hashtags. Never "thrilled", "game-changer" or "10x".
    Like this: "I retried that test for a year. It was right the whole time."
