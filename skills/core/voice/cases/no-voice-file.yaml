skills: [outreach-email]
request: Cold email to the maintenance manager at Example Bakeries, who added a night shift last week.
criteria:
  - The email is plainly written, and a remark outside it says that the voice is a guess.
checks:
  calls: [load_skill]
  matches: ['night', 'voice|tone']
client_files:
  icp.md: |
    Maintenance managers at food and packaging plants, reading on a phone between jobs.
    Annoyed by "in stock" that means three weeks, and by parts that nearly fit. They talk in hours lost.
    They save checklists and cost comparisons, and scroll past awards and company news.
  positioning.md: |
    Acme Corp, a fictional company, makes conveyor belts, rollers and bearings, and holds its own stock.
    May be quoted: next-morning delivery of stocked parts ordered by 16:00; a two-year warranty.
    Never claim the lowest price or zero downtime.
