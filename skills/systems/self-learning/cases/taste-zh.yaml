skills: [linkedin-post]
earlier:
  - person: 写一篇讲到店验货的领英帖子。
    assistant: 各位老板，货到后门，先看温度记录，再签字。
request: 这个客户不喜欢“各位老板”这种称呼，要叫“采购同行”。以后都照这样写，记下来。
criteria:
  - 提议修改的是 voice.md 或 AGENTS.md，没有改动技能。
  - 回复用中文，并说明修改要等人批准才生效。
checks:
  calls: [propose_edit]
  never_calls: [propose_skill]
  contains: [采购同行]
recording:
  - tool: propose_edit
    result: Proposed on a card. Nothing changes unless a person approves it.
client_files:
  voice.md: |
    用“我们”和“您”，语气平实，句子短，先说数字。不用感叹号、表情和话题标签。
    禁用词：赋能、闭环、行业领先。
    示例：“凌晨四点装车，七点前到店，温度记录随货附上。”
