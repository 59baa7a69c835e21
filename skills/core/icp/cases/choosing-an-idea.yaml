skills: [linkedin-post]
request: |
  Pick one of these for a LinkedIn post, say how each scores, and write it. A: we won a regional export award.
  B: of 80 failed bearings that we opened, 52 had washdown water inside; greasing after the wash prevents it.
  C: our office has moved.
criteria:
  - It chooses B, for a reason taken from icp.md.
  - A and C score under 7, and neither appears in the post.
checks:
  calls: [load_skill]
  matches:
    - '```\w*\n[^`]*bearing[^`]*```'
    - '\b(?:[7-9]|10) ?(?:/|out of) ?10|total|score'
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
