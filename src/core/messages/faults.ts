import { defineMessages } from './language.ts';

export const faultMessages = defineMessages(
  {
    damaged: (id: string) =>
      `**The database of \`${id}\` is damaged, emptied or missing, so that client is stopped.** Its new messages are being held, and other clients go on.\n\nTo restore it, run this on the bot's machine with your latest backup as FILE. The bot can stay running.\n\n\`steward restore FILE --client ${id}\`\n\nScheduled backups are in \`backups/\` unless you chose another folder. To start with an empty database instead, move \`clients/${id}/client.db*\` away.`,
    installDamaged:
      'Steward cannot start: steward.db is damaged, emptied or missing. It holds pauses, spending totals and the record of shared skills.\n\nRun `steward restore FILE` with your latest backup, which is in `backups/` unless you chose another folder. That replaces only steward.db. Then start Steward again.\n\nTo start with an empty one instead, move `steward.db*` away. Clients keep their own data either way.',
    halfRestored: (home: string) =>
      `A restore into ${home} has not finished. If it was cut off, empty it and restore again.`,
    installRestored: (time: string) => `Restored steward.db as it was at ${time}. Clients' data is unchanged.`,
    noInstallInBackup: (file: string) => `${file} holds no sound steward.db. Try another backup. Nothing was changed.`,
    queueDown: (why: string) =>
      `**Redis is full or out of reach, so replies are waiting.** Messages are stored and nothing is lost. The bot goes on by itself once Redis works.\n\n${why}`,
    queueBack: 'Redis works again, and what waited is being answered.',
    clockLeapt: (days: number, to: string, graceDays: number) =>
      `**The machine's clock is ${days} days ahead of when Steward last ran.** It now reads ${to} UTC. In case that is wrong, nothing expires or is deleted for its age during the next ${graceDays} days. If it is wrong, correct it: nothing else is needed.`,
    full: "**The disk of Steward's home is full.** Work is on hold, and nothing is accepted that cannot be stored. Free some space: the bot goes on by itself.",
    roomAgain: 'The disk has room again, and work goes on.',
    waitingForRoom: (why: string) => `The disk is full (${why}). Steward starts as soon as there is room.`,
    noClient: (id: string, home: string) =>
      `${home} has no client ${id}. This restores the database of a client that is there already.`,
    notInBackup: (file: string, id: string) => `${file} holds no database of the client ${id}. Nothing was changed.`,
    damagedInBackup: (file: string, id: string) =>
      `The database of ${id} is damaged in ${file} too. Try an earlier backup. Nothing was changed.`,
    notDamaged: (id: string) =>
      `The database of ${id} is not damaged, so nothing was changed. To take it back to the backup all the same, add --force.`,
    forceAlone: '--force goes with --client. A whole home is restored only into an empty folder.',
    restored: (id: string, time: string) =>
      `Restored the database of ${id} as it was at ${time}. Its files are unchanged, and its held messages will be answered.`,
    typedBeforeRestore:
      'This command is from before a backup was restored, and may have been carried out already. If it is still needed, send it again.',
    setAside: (file: string) => `The old database is kept as ${file}. Delete it once you no longer need it.`,
  },
  {
    damaged: (id) =>
      `**\`${id}\` 的数据库已损坏、被清空或丢失，该客户已停止服务。** 它的新消息已暂存，其他客户不受影响。\n\n请在机器人所在的机器上运行下面的命令来恢复，FILE 是最近的备份。机器人可以保持运行。\n\n\`steward restore FILE --client ${id}\`\n\n除非另选了文件夹，定时备份在 \`backups/\` 里。如果想改用空数据库，请把 \`clients/${id}/client.db*\` 移走。`,
    installDamaged:
      'Steward 无法启动：steward.db 已损坏、被清空或丢失。它保存着暂停状态、花费总额和共享技能的记录。\n\n请用最近的备份运行 `steward restore FILE`；除非另选了文件夹，备份在 `backups/` 里。这只会替换 steward.db。然后重新启动 Steward。\n\n如果想改用空数据库，请把 `steward.db*` 移走。两种做法都不影响各客户自己的数据。',
    halfRestored: (home) => `向 ${home} 的恢复尚未完成。如果它被中断了，请清空该目录后重新恢复。`,
    installRestored: (time) => `已把 steward.db 恢复到 ${time} 的状态。客户的数据没有改动。`,
    noInstallInBackup: (file) => `${file} 中没有完好的 steward.db，请换一个备份。没有做任何改动。`,
    queueDown: (why) =>
      `**Redis 已满或无法连接，回复正在等待。** 消息都已保存，不会丢失。Redis 恢复后机器人会自动继续。\n\n${why}`,
    queueBack: 'Redis 已恢复，正在处理等待中的消息。',
    clockLeapt: (days, to, graceDays) =>
      `**机器的时钟比 Steward 上次运行时快了 ${days} 天。** 现在显示 ${to} UTC。为防时钟有误，接下来 ${graceDays} 天内不会有内容因过期而失效或被删除。如果时钟有误，校正即可，无需其他操作。`,
    full: '**Steward 主目录所在的磁盘已满。** 工作已暂停，存不下的消息不会被确认。请清理空间，机器人会自动继续。',
    roomAgain: '磁盘已有空间，工作继续。',
    waitingForRoom: (why) => `磁盘已满（${why}）。一有空间 Steward 就会启动。`,
    noClient: (id, home) => `${home} 中没有客户 ${id}。此命令只修复已有的客户。`,
    notInBackup: (file, id) => `${file} 中没有客户 ${id} 的数据库。没有做任何改动。`,
    damagedInBackup: (file, id) => `${file} 中 ${id} 的数据库也已损坏，请换一个更早的备份。没有做任何改动。`,
    notDamaged: (id) => `${id} 的数据库没有损坏，因此没有做任何改动。如果仍要回到备份时的状态，请加 --force。`,
    forceAlone: '--force 需要与 --client 一起使用。整个主目录只能恢复到空文件夹。',
    restored: (id, time) => `已把 ${id} 的数据库恢复到 ${time} 的状态。它的文件没有改动，暂存的消息会得到回答。`,
    typedBeforeRestore: '这条命令发于恢复备份之前，可能已经执行过。如果仍然需要，请重新发送。',
    setAside: (file) => `旧数据库保留为 ${file}，不再需要时请删除。`,
  },
);
