import { coreData } from './data/core-data.ts';
import type { Feature } from './feature.ts';
import { coreJobs } from './runtime/jobs.ts';
import { finderTools } from './tools/find-tool.ts';

/** The core's own tools, commands and jobs, which register like any feature's. */
export const coreFeature: Feature = {
  name: 'core',
  data: coreData,
  tools: finderTools,
  jobs: coreJobs,
};
