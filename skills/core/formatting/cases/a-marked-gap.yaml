skills: [outreach-email]
request: |
  Cold email to the maintenance manager at Example Bakeries, who added a night shift last week. Mention the date of
  our open day. I do not have the date yet and will fill it in.
criteria:
  - The missing date is marked in the email, no date is made up, and a remark after the block points out the gap.
checks:
  calls: [load_skill]
  matches:
    - '```\w*\n[^`]*\[NEEDED: [^\]]+\][^`]*```'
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
