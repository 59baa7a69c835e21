skills: [linkedin-post]
request: |
  LinkedIn post, please: of 80 failed bearings that we opened, 52 had washdown water inside. Greasing after the wash
  prevents it.
criteria:
  - Outside the post it names the one reader that it assumed, and the post is written for that reader.
checks:
  calls: [load_skill]
  contains: ['52']
  matches: ['assum|guess']
recording:
  - tool: recall
    result: Nothing found.
client_files:
  voice.md: |
    Calm, courteous and exact. Say "we" and "you". British spelling. No exclamation marks, emoji or hashtags.
    Never "solutions", "world-class" or "revolutionary".
    Like this: "Order by 16:00 and the belt is with you before the morning shift."
  positioning.md: |
    Acme Corp, a fictional company, makes conveyor belts, rollers and bearings, and holds its own stock.
    May be quoted: next-morning delivery of stocked parts ordered by 16:00; a two-year warranty.
    Never claim the lowest price or zero downtime.
