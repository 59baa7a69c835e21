import { defineMessages } from './language.ts';

export const shardMessages = defineMessages(
  {
    notMoved: (client: string, why: string) =>
      `${client} could not be moved, and stays where it is. It will be tried again. ${why}`,
    editClashes: (file: string, shard: string) =>
      `${file} was changed here and on the shard ${shard} at once. The shard's edit was not applied.`,
    elsewhere: (client: string, shard: string) => `${client} is on the shard ${shard}. Run this there.`,
    notHere: (client: string) => `${client} is not on this shard. Run this where it is.`,
    moving: (client: string) => `${client} is being moved to another shard. Try again in a moment.`,
    bringBack: (client: string) =>
      `${client}'s data is on a shard. Remove \`shard\` from its client.yaml, wait for it to move back, and try again.`,
    where: (shard: string) => (shard ? `on the shard ${shard}` : 'at the gateway'),
    clientsAt: (where: string) => `Clients ${where}`,
    notYetMoved: (now: string, wanted: string) => `It is ${now}, and its client.yaml wants it ${wanted}.`,
    letItMove: "Keep both homes running on one Redis. If it does not move, the gateway's log says why.",
    gatewaysToDo: 'Only the gateway can change this. Run it there.',
    badName: "A shard's name is lower-case letters, digits and hyphens, such as east-1.",
    needsRedis: 'A worker needs REDIS_URL, set to the same Redis as its gateway.',
    lacksTokens: (shard: string, variables: string) =>
      `The shard ${shard} is given no work, since it could not send its answers. Give it the gateway's \`${variables}\` variables, and restart it.`,
    otherShard: (home: string, shard: string) => `${home} is the home of the shard ${shard}.`,
    homeInUse: (home: string) =>
      `${home} is not empty, and a worker would replace its configuration. Give the worker a new STEWARD_HOME.`,
    awaited: (shards: string) => `The cases on these shards are still to come: ${shards}.`,
  },
  {
    notMoved: (client, why) => `${client} 未能迁移，仍留在原处，稍后会重试。${why}`,
    editClashes: (file, shard) => `${file} 在这里和分片 ${shard} 上同时被修改，分片上的修改没有生效。`,
    elsewhere: (client, shard) => `${client} 在分片 ${shard} 上，请到那里运行。`,
    notHere: (client) => `${client} 不在这个分片上，请到它所在的机器上运行。`,
    moving: (client) => `${client} 正在迁往另一个分片，请稍后再试。`,
    bringBack: (client) => `${client} 的数据在分片上。请从它的 client.yaml 中删去 \`shard\`，等它迁回后再试。`,
    where: (shard) => (shard ? `在分片 ${shard} 上` : '在网关上'),
    clientsAt: (where) => `${where}的客户`,
    notYetMoved: (now, wanted) => `它目前${now}，而 client.yaml 要求它${wanted}。`,
    letItMove: '请让两边都连接同一个 Redis 并保持运行。若仍未迁移，网关的日志会说明原因。',
    gatewaysToDo: '只有网关可以做这项修改，请到网关上运行。',
    badName: '分片名称只能包含小写字母、数字和连字符，例如 east-1。',
    needsRedis: '分片需要 REDIS_URL，且与网关使用同一个 Redis。',
    lacksTokens: (shard, variables) =>
      `分片 ${shard} 无法发送回答，因此不会分到工作。请给它设置与网关相同的 \`${variables}\` 变量，然后重启。`,
    otherShard: (home, shard) => `${home} 是分片 ${shard} 的主目录。`,
    homeInUse: (home) => `${home} 不是空目录，分片会覆盖其中的配置。请为分片指定新的 STEWARD_HOME。`,
    awaited: (shards) => `这些分片上的用例结果还未返回：${shards}。`,
  },
);
