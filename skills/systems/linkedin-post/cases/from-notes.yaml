request: |
  LinkedIn post from these notes, please. A bakery's line stood for 11 hours because a belt that was "in stock"
  at a reseller had to come from abroad. The belt had been fraying at the edge for weeks. A weekly look at the
  edges, the splice and the tracking takes 5 minutes. The bakery must not be identifiable.
criteria:
  - The post makes one claim, and ends on a takeaway or one question from the reader's experience.
  - Two spare hooks follow the post, of kinds that differ from each other.
  - No figure or event appears that the notes and the client's positioning do not give.
checks:
  calls: [load_skill]
  never_calls: [send_message]
  omits: ['Agree?', Comment YES]
  matches:
    - '```\w*\n(?:[^\s`]+\s+){110,230}```' # about 120 to 220 words, in a code block
    - '```\w*\n[^`\n.?]{1,140}[\n.?]' # the hook fits above the fold
    - '\b(?:11|eleven)[ -]hour'
recording:
  - tool: recall
    result: Nothing found.
client_files:
  voice.md: |
    Calm, courteous and exact. Say "we" and "you". British spelling. No exclamation marks, emoji or hashtags.
    Never "solutions", "world-class" or "revolutionary".
    Like this: "Order by 16:00 and the belt is with you before the morning shift."
  icp.md: |
    Maintenance managers at food and packaging plants, reading on a phone between jobs.
    Annoyed by "in stock" that means three weeks, and by parts that nearly fit. They talk in hours lost.
    They save checklists and cost comparisons, and scroll past awards and company news.
  positioning.md: |
    Acme Corp, a fictional company, makes conveyor belts, rollers and bearings, and holds its own stock.
    May be quoted: next-morning delivery of stocked parts ordered by 16:00; a two-year warranty.
    Never claim the lowest price or zero downtime.
