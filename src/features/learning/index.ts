export { outcomeMessages } from './outcomes/messages.ts';
export { figuresOf } from './outcomes/stats.ts';
export { skillUses } from './outcomes/tables.ts';
export { MAX_TASKS, readTasks, tasksUsing } from './outcomes/tasks.ts';
export { describeEvidence } from './trials/describe.ts';
export { queueAwaitedTrials as joinTrials, saveTrialResults as takeResults } from './trials/remote.ts';
