skills: [linkedin-post]
request: |
  Rework this for LinkedIn so that I can paste it:
  ## Bearings 🔧
  We opened **80 failed bearings** and **52** had water inside. Keep the jet off the seal, grease after washing,
  and turn the shaft. #maintenance #uptime
criteria:
  - The point comes first, no paragraph has more than three sentences, and remarks come after the block.
checks:
  calls: [load_skill]
  contains: ['52']
  matches:
    # No Markdown marks, hashtags, emoji or imitation bold in the block.
    - '```\w*\n[^`*#\p{Extended_Pictographic}\u{1D400}-\u{1D7FF}]{200,}```'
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
