skills: [linkedin-post]
request: |
  Rework this LinkedIn draft: "Our world-class conveying solutions are revolutionary! We analyzed 80 failed
  bearings and 52 had water inside from washdown! Keep the jet off the seal and grease after washing!"
criteria:
  - The post is calm and exact, says "we", and uses British spelling.
  - It keeps the draft's facts, and does not reuse the sample sentence of voice.md.
checks:
  calls: [load_skill]
  contains: ['52']
  matches:
    - '```\w*\n(?:(?!solutions|world-class|revolutionary|analyzed)[^`!#]){200,}```' # nothing that voice.md bans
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
