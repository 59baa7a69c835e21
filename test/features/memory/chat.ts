import fs from 'node:fs';
import { replyIn } from '../../support/replies.ts';
import { ACME, STAFF } from '../../support/world.ts';

export const MEMORY = 'clients/acme/memory/MEMORY.md';

/** Types a command in Slack and gives the reply. A person's id as the channel means their DM. */
export const command = ({ slack }, text, channel = ACME, user = STAFF, thread = undefined) =>
  replyIn(slack, channel, text, () =>
    channel.startsWith('U') ? slack.dm(channel, text) : slack.say(user, channel, text, thread),
  );

export const reply = async (...args: Parameters<typeof command>) => (await command(...args)).text;

/** The files under a folder of the home whose name or bytes hold the text, in any letter case. */
export const filesWith = (world, text, folder = '') =>
  fs.readdirSync(world.home.path(folder), { recursive: true, encoding: 'utf8' }).filter((name) => {
    const file = world.home.path(`${folder}/${name}`);
    // Closing a file drops this process's locks on it, and the home's lock holds no text.
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile() || /lock|-shm$/.test(name)) return false;
    return `${name} ${fs.readFileSync(file, 'utf8')}`.toLowerCase().includes(text.toLowerCase());
  });
