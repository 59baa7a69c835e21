import fs from 'node:fs/promises';
import path from 'node:path';
import { UserError } from '../../../core/util/errors.ts';
import { LITTER } from '../bundle.ts';
import type { HubWords } from './messages.ts';
import { type Entry, MAX_ENTRIES, type Tree } from './tree.ts';

export async function readFolder(root: string, words: HubWords): Promise<Tree> {
  const entries: Entry[] = [];
  let count = 0;
  const walk = async (prefix: string): Promise<void> => {
    for (const name of await fs.readdir(path.join(root, prefix))) {
      if (LITTER.test(name)) continue;
      if (++count > MAX_ENTRIES) throw new UserError(words.tooMany(MAX_ENTRIES));
      const stat = await fs.lstat(path.join(root, prefix, name));
      const executable = (stat.mode & 0o100) !== 0;
      if (stat.isDirectory()) await walk(`${prefix}${name}/`);
      else entries.push({ path: prefix + name, link: !stat.isFile(), size: stat.size, executable });
    }
  };
  await walk('');
  const flag = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW;
  return {
    entries,
    async read(wanted) {
      const contents: Buffer[] = [];
      for (const entry of wanted) contents.push(await fs.readFile(path.join(root, entry.path), { flag }));
      return contents;
    },
  };
}
