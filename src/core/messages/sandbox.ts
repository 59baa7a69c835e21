import { defineMessages } from './language.ts';

export const sandboxMessages = defineMessages(
  {
    subject: 'helper programs',
    confined: 'Stdio MCP servers, the readers of documents, images and pages, and media programs run in bubblewrap.',
    unconfined: (why: string) =>
      `Stdio MCP servers, the readers of documents, images and pages, ffmpeg, whisper, yt-dlp, the speech programs and Chromium run unconfined and could read every client's files, because ${why}.`,
    fix: 'Set up bubblewrap as docs/sandbox.md says, then restart.',
    browserOutside: (program: string) =>
      `${program} did not start in bubblewrap, so the bot will try it outside. Only its own sandbox then keeps pages from clients' files.`,
    browserFix: 'Set browser.executable to a Chromium that is not a snap, and see docs/sandbox.md about AppArmor.',
  },
  {
    subject: '辅助程序',
    confined: 'stdio MCP 服务器、文档/图片/网页解析程序和媒体程序都在 bubblewrap 中运行。',
    unconfined: (why) =>
      `stdio MCP 服务器、文档/图片/网页解析程序、ffmpeg、whisper、yt-dlp、语音合成程序和 Chromium 均未隔离，可能读到所有客户的文件。原因：${why}。`,
    fix: '请按 docs/sandbox.md 配置 bubblewrap，然后重启。',
    browserOutside: (program) =>
      `${program} 无法在 bubblewrap 中启动，机器人会改在其外运行它。届时只有它自带的沙箱阻止网页读取客户的文件。`,
    browserFix: '请把 browser.executable 设为非 snap 版的 Chromium；AppArmor 的设置见 docs/sandbox.md。',
  },
);
