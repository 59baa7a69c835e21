# A fictional example. Map a channel to try it, or delete the folder.
name: TechFounder
# channels: [slack:C0123ABC, telegram:-100123]
# members: [telegram:7002]
# budget: { daily_usd: 5, monthly_usd: 100 }
