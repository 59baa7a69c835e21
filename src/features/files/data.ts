import fs from 'node:fs';
import path from 'node:path';
import type { FeatureData } from '../../core/data/feature-data.ts';
import { pruneVersions, VERSIONS_FOLDER, versionDays } from './versions.ts';

export const filesData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: {
    always: {
      hasData: (folder) => fs.existsSync(path.join(folder, VERSIONS_FOLDER)),
      expire: (client) => pruneVersions(client, client.clock.now(), versionDays(client.settings.retention)),
    },
    files: async (night, before) => (await import('./retain.ts')).deleteOldInboxFiles(night, before),
  },
  eraseClient: 'none',
};
