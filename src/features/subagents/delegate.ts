import { z } from 'zod';
import type { TaskSpec } from '../../core/store/client-schema.ts';
import { defineTool, type ToolContext, type ToolProvider } from '../../core/tools/tool.ts';
import { usable } from '../../core/tools/toolbox.ts';
import { UserError } from '../../core/util/errors.ts';
import { preloadSkill } from '../skills/index.ts';
import { readSpecialists, specialistsFor } from './specialists.ts';
import { addTasks } from './task-rows.ts';

const NAME = 'delegate';
const MAX_TASKS = 20;

const TASK = z.object({
  goal: z.string().trim().min(1).describe('all that it needs to know'),
  tools: z.array(z.string()).optional().describe('only these; default: all'),
  specialist: z.string().optional(),
});

async function briefOf(task: z.infer<typeof TASK>, { client, conversation, toolbox }: ToolContext): Promise<TaskSpec> {
  const specialists = specialistsFor(client, conversation);
  const specialist = specialists.find(({ name }) => name === task.specialist?.toLowerCase());
  if (task.specialist && !specialist) {
    throw new UserError(
      `There is no specialist ${task.specialist}. There are: ${specialists.map(({ name }) => name).join(', ') || 'none'}.`,
    );
  }
  const depth = (conversation.brief?.depth ?? 0) + 1;
  const withheld = [
    ...(conversation.brief?.withheld ?? []),
    ...(depth >= client.settings.limits.subagent_depth ? [NAME] : []),
  ];
  const asked = task.tools ?? specialist?.tools;
  const known =
    asked?.every((name) => toolbox.builtIn.some((tool) => tool.name === name)) === false
      ? await toolbox.all(client)
      : toolbox.builtIn;
  const mayHave = (name: string) =>
    !withheld.includes(name) &&
    (specialist?.tools?.includes(name) ?? true) &&
    known.some((tool) => tool.name === name && !tool.needsPerson && usable(client, conversation, tool));
  const refused = task.tools?.filter((name) => !mayHave(name)) ?? [];
  if (refused.length) throw new UserError(`A subagent cannot have ${refused.join(', ')}. Nothing was started.`);

  const used: string[] = [];
  const skills = (specialist?.skills ?? []).map((name) => {
    const skill = preloadSkill(client, conversation, name);
    if (skill) used.push(skill.used);
    return skill?.text ?? `(The skill ${name} is not available.)`;
  });
  const prompt = [specialist?.prompt, ...skills].filter(Boolean).join('\n\n');
  const tools = (asked ?? conversation.brief?.tools)?.filter(mayHave);
  return {
    kind: 'subagent',
    depth,
    tools,
    withheld,
    prompt,
    used,
    model: specialist?.model,
    schedule: conversation.brief?.schedule,
    setIn: conversation.brief?.setIn,
  };
}

const delegateTool = defineTool({
  name: NAME,
  description:
    "Hand independent tasks to subagents, which see none of this conversation, and wait for their results. Their steps count towards this request's limit.",
  input: z.object({ tasks: z.array(TASK).min(1).max(MAX_TASKS) }),
  policy: 'auto',
  effect: 'repeatable',
  async run({ tasks }, context) {
    const { client, conversation, runId, sources } = context;
    const briefed = await Promise.all(
      tasks.map(async (task) => ({ goal: task.goal, brief: await briefOf(task, context) })),
    );
    return {
      text: '',
      waitsFor: 'tasks',
      commit: (call) => addTasks(client, { parent: conversation.id, run: runId, call, sources }, briefed),
    };
  },
});

export const delegateTools: ToolProvider = {
  tools: [delegateTool],
  toolFindings: (client) =>
    readSpecialists(client).flatMap((reading) =>
      'problem' in reading
        ? [
            {
              level: 'problem',
              subject: reading.file,
              detail: reading.problem,
              fix: 'Mend the file; see docs/subagents.md.',
            },
          ]
        : [],
    ),
};
