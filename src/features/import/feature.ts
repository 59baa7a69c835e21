import type { Feature } from '../../core/feature.ts';
import { importCli } from './cli-commands.ts';
import { importBatchRequest, importHistoryRequest, indexRequest } from './requests.ts';

export const importFeature: Feature = {
  name: 'import',
  variables: ['HERMES_HOME', 'OPENCLAW_STATE_DIR'],
  cli: importCli,
  requests: [importHistoryRequest, importBatchRequest, indexRequest],
  // Its table holds only hashes. What it imports belongs to history, memory and skills.
  data: { forget: 'none', retain: 'none', eraseClient: 'none' },
};
