import { defineMessages } from '../../core/messages/language.ts';

export const importCliMessages = defineMessages(
  {
    noSuchFile: (file: string) => `There is no file "${file}".`,
    notAFile: (file: string) => `"${file}" is a folder. Give one file at a time.`,
    skippedLine: (line: number, cause: string) => `Skipped line ${line}: ${cause}`,
    importFaults: {
      notObject: (start: string) => `it is not a JSON object: ${start}`,
      badJson: (complaint: string) => `it is not valid JSON: ${complaint}`,
      tooLong: () => 'it is too long to be one message.',
      missing: (field: string) => `"${field}" is missing or empty.`,
      notText: (field: string) => `"${field}" must be text, not a list or an object.`,
      badDate: (date: string) => `"${date}" cannot be read as a date. Write it like 2023-05-08 13:56.`,
      ambiguousDate: (date: string) =>
        `"${date}" could be more than one date. Run again with --date-order dmy or --date-order mdy.`,
      ambiguousZone: (date: string) =>
        `several zones share the name in "${date}". Run again with --timezone, such as America/Chicago.`,
    },
    importProgress: (count: number) => `Read ${count} messages…`,
    reusedIds: (count: number) => `Added with an id that a different message also has: ${count}. Both are kept.`,
    otherAudience: (count: number, audience: string) =>
      `Imported before for another audience, and not changed to ${audience}: ${count}.`,
    imported: (added: number, known: number, skipped: number) =>
      `${added} added, ${known} already there, ${skipped} skipped.`,
    nothingImported: 'No message could be read. Each line should be a JSON object of {id, thread, at, speaker, text}.',
    indexing: 'Indexing for search…',
  },
  {
    noSuchFile: (file) => `找不到文件“${file}”。`,
    notAFile: (file) => `“${file}”是文件夹，请一次给一个文件。`,
    skippedLine: (line, cause) => `已跳过第 ${line} 行：${cause}`,
    importFaults: {
      notObject: (start) => `不是 JSON 对象：${start}`,
      badJson: (complaint) => `JSON 格式有误：${complaint}`,
      tooLong: () => '内容太长，不像是一条消息。',
      missing: (field) => `“${field}”缺失或为空。`,
      notText: (field) => `“${field}”应为文本，不能是列表或对象。`,
      badDate: (date) => `无法识别日期“${date}”。请写成 2023-05-08 13:56 的形式。`,
      ambiguousDate: (date) =>
        `“${date}”有多种读法。请加上 --date-order dmy（日在前）或 --date-order mdy（月在前）重新运行。`,
      ambiguousZone: (date) => `“${date}”中的时区缩写有多种含义。请加上 --timezone（如 Asia/Shanghai）重新运行。`,
    },
    importProgress: (count) => `已读取 ${count} 条消息…`,
    reusedIds: (count) => `有 ${count} 条新消息的 id 与其他消息相同，均已保留。`,
    otherAudience: (count, audience) => `有 ${count} 条消息此前已按其他可见范围导入，未改为 ${audience}。`,
    imported: (added, known, skipped) => `新增 ${added} 条，已存在 ${known} 条，跳过 ${skipped} 条。`,
    nothingImported: '没有读到任何消息。每行应为一个 {id, thread, at, speaker, text} 形式的 JSON 对象。',
    indexing: '正在建立搜索索引…',
  },
);
