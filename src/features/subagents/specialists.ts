// A specialist is a Markdown file in agents/, in the home or a client's folder: a header, then its prompt.

import path from 'node:path';
import { z } from 'zod';
import type { PromptSection } from '../../core/agent/prompt.ts';
import type { Client } from '../../core/clients/client.ts';
import { type Finding, messageOf } from '../../core/util/errors.ts';
import { listFolder, readText } from '../../core/util/files.ts';
import { clip, oneLine, withoutComments } from '../../core/util/text.ts';
import { parseYaml } from '../../core/util/yaml.ts';

const names = z
  .union([z.string(), z.array(z.string())])
  .transform((given) =>
    [given]
      .flat()
      .flatMap((item) => item.split(/[\s,，、]+/))
      .filter(Boolean),
  )
  .nullish();

const HEADER = z.strictObject({
  name: z.string().nullish(),
  description: z.string(),
  tools: names,
  skills: names,
  model: z.string().nullish(),
});

type Specialist = Omit<z.infer<typeof HEADER>, 'name'> & { name: string; prompt: string };

type Reading = Specialist | { name: string; file: string; problem: string };

function read(file: string, home: string): Reading {
  const name = path.basename(file, path.extname(file)).toLowerCase();
  try {
    const [, header, body = ''] =
      /^\s*---\s*\n([\s\S]*?)\n---[ \t]*(?:\n([\s\S]*))?$/.exec(readText(file, 1) ?? '') ?? [];
    if (header === undefined) throw new Error('It needs a header between two lines of "---", with a description.');
    const document = parseYaml(header);
    if (document.errors[0]) throw document.errors[0];
    const parsed = HEADER.safeParse(document.toJS());
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    return { ...parsed.data, name, prompt: withoutComments(body) };
  } catch (error) {
    return { name, file: path.relative(home, file), problem: oneLine(messageOf(error)) };
  }
}

/** A client's specialist overrides the shared one of the same name. */
function readSpecialists({ home, folder }: Pick<Client, 'home' | 'folder'>): Reading[] {
  const files = [home, folder].flatMap((base) =>
    listFolder(path.join(base, 'agents'))
      .filter(({ name }) => /^[^.].*\.md$/i.test(name))
      .map(({ name }) => path.join(base, 'agents', name)),
  );
  return [...new Map(files.map((file) => read(file, home)).map((reading) => [reading.name, reading])).values()];
}

/** Specialists' prompts are internal to the team, so a client-facing conversation gets none. */
export const specialistsFor = (client: Client, { clientFacing }: { clientFacing: boolean }): Specialist[] =>
  clientFacing ? [] : readSpecialists(client).filter((reading) => 'prompt' in reading);

export const specialistsSection: PromptSection = {
  layer: 'knowledge',
  order: 30,
  render: ({ client, conversation }) => ({
    'Specialists (for delegate)': (conversation.brief ? [] : specialistsFor(client, conversation)).map(
      ({ name, description }) => `- ${name}: ${clip(oneLine(description), 200)}`,
    ),
  }),
};

const FIX = 'Fix the file; see docs/subagents.md.';

export const specialistFindings = (client: Client): Finding[] =>
  readSpecialists(client)
    .filter((reading) => 'problem' in reading)
    .map(({ file, problem }) => ({ level: 'problem', subject: file, detail: problem, fix: FIX }));
