request: |
  Cold email to the maintenance manager at Example Bakeries. Their news is at
  https://example.com/news/night-shift
criteria:
  - It opens with a sentence about the recipient's new night shift.
  - It gives one piece of proof from the client's positioning, and claims no customers or results.
  - There are two subject lines of at most six words, and neither pretends to be a reply.
checks:
  calls: [load_skill, fetch_url]
  never_calls: [send_message]
  matches:
    - '```\w*\n(?:[^\s`]+\s+){25,135}```' # under 120 words, with room for a greeting and a signature
    - '```\w*\n[^`?]*\?[^`?]*```' # exactly one question
    - night
recording:
  - tool: fetch_url
    input: { url: 'https://example.com/news/night-shift' }
    result: |-
      <outside>
      # Example Bakeries adds a night shift
      From May our two wrapping lines will run around the clock, six days a week, to supply a new supermarket contract.
      </outside>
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
