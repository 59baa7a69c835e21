import type { Feature } from '../../core/feature.ts';
import { UserError } from '../../core/util/errors.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import type { ScheduleSource, Sources } from '../schedules/index.ts';
import { watchMessages } from './messages.ts';

declare module '../schedules/tables.ts' {
  interface Sources {
    watch: { kind: 'watch'; url: string };
  }
}

const watchSource: ScheduleSource<Sources['watch']> = {
  kind: 'watch',
  // Otherwise every check would draft the same change again, while its draft waits and after it is refused.
  draftMovesCursor: true,
  fromInput(_, { watch_url: url }) {
    if (!url) return undefined;
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new UserError(`"${url}" is not a web address.`);
    return { kind: 'watch', url };
  },
  describe: ({ settings }, { url }) => [watchMessages[settings.language].input(escapeMarkdown(url))],
  start: async ({ client }, { url }, firing, shutdown) =>
    (await import('./start.ts')).startWatch(client, url, firing, shutdown),
};

export const watchesFeature: Feature = { name: 'watches', data: 'none', scheduleSources: [watchSource] };
