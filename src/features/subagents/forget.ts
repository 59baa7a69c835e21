import { type ForgetPart, reachesConversation, recordQuote, scanFor } from '../../core/data/forget.ts';
import { changeMatching, readMatching } from '../../core/store/batches.ts';
import { tasks } from './tables.ts';
import { updateTask } from './tasks.ts';

export const forget: ForgetPart = {
  find: (query, found) =>
    readMatching(query.client, tasks, scanFor(query, 'result'), (rows) => {
      for (const { parent, result } of rows) recordQuote(query, found, parent, result);
    }),
  // Before the inbox is scrubbed, and after runs are stopped, which can move a task's result there.
  background: (erasing) =>
    changeMatching(erasing.client, tasks, scanFor(erasing, 'result', 'sources'), (task) => {
      const { parent, result, sources } = task;
      if (reachesConversation(erasing, parent))
        updateTask(erasing.client, task, erasing.matcher.scrub({ result, sources }));
    }),
};
