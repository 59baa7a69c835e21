import { defineMessages } from './language.ts';

export const agentMessages = defineMessages(
  {
    stop: 'Stop',
    stopped: 'Stopped.',
    working: 'Working…',
    using: (tools: string) => `Using ${tools}…`,
    retrying: 'The model is busy. Trying again…',
    done: 'I have nothing to add.',
    noAnswer: 'The model gave no answer. Please ask again.',
    cannotAnswer: 'I cannot answer this right now. I am checking with the team.',
    couldNotAnswer: (client: string, channel: string, why: string) =>
      `A request for ${client} in ${channel} went unanswered. ${why}`,
    stepLimit: (steps: number) =>
      `I stopped after ${steps} steps, the limit for one request with its subagents and background commands. Tell me if I should go on.`,
    goingInCircles:
      'I stopped because I kept repeating the same call with the same result. Tell me what to try instead.',
    cutOff: 'The answer kept reaching its length limit, so I stopped. Ask for it in smaller pieces.',
    refusal: 'The model declined this request. Reword it, or start afresh with `!new`.',
    internal: 'Something went wrong on my side, and I could not finish. The log has the details.',
    reading: (name: string) => `Reading ${name}…`,
    imagesRefused: 'The model refused a request with pictures in it, so I am trying without them.',
    notApproved: 'Nobody approved its call in time.',
    compressed: (before: number, after: number) =>
      `Compressed from about ${before} tokens to ${after}. Every word is still in history.`,
    compressedIn: (client: string, channel: string) =>
      `A long conversation for ${client} in ${channel} was compressed.`,
    factsNotSaved: 'Not checked: the helper model could not review it for lasting facts. It will try again later.',
    notSummarised: 'Not checked: the helper model gave no summary, so excerpts were kept instead.',
    tooShort: 'There is nothing to compress here yet.',
    failure: {
      passing:
        'The model is overloaded or out of reach, and several tries failed. Your message is kept: ask me to try again.',
      key: 'The model provider refused the API key. An operator can check it with `steward doctor`.',
      billing: "The model provider's account is out of credit or at its spending limit. An operator needs to raise it.",
      unknown_model: 'The provider does not know the configured model. An operator can check it with `steward doctor`.',
      too_long: 'This is more than the model can read at once. Send less, or start afresh with `!new`.',
      rejected: 'The model provider refused the request.',
    },
  },
  {
    stop: '停止',
    stopped: '已停止。',
    working: '处理中…',
    using: (tools) => `正在使用 ${tools}…`,
    retrying: '模型繁忙，正在重试…',
    done: '我没有要补充的了。',
    noAnswer: '模型没有给出回答，请再问一次。',
    cannotAnswer: '我暂时无法回答，正在和团队确认。',
    couldNotAnswer: (client, channel, why) => `${client} 在 ${channel} 的一条请求没有得到回答。${why}`,
    stepLimit: (steps) => `已执行 ${steps} 步，达到单次请求（含子代理和后台命令）的上限。需要继续请告诉我。`,
    goingInCircles: '同一个操作反复得到同样的结果，我先停下了。请告诉我换什么办法。',
    cutOff: '回答多次达到长度上限，我先停下了。请分成几部分来问。',
    refusal: '模型拒绝了这个请求。可以换个说法，或用 `!new` 重新开始。',
    internal: '我这边出了问题，没能完成。详情见日志。',
    reading: (name) => `正在读取 ${name}…`,
    imagesRefused: '模型拒绝了带图片的请求，我将去掉图片再试。',
    notApproved: '没有人及时批准它的操作。',
    compressed: (before, after) => `已从约 ${before} token 压缩到 ${after}。原文仍在历史记录里。`,
    compressedIn: (client, channel) => `${client} 在 ${channel} 的一段长对话已压缩。`,
    factsNotSaved: '未检查：辅助模型未能从中整理出需要长期记住的内容，稍后会再试。',
    notSummarised: '未检查：辅助模型没有给出摘要，改为保留了节选。',
    tooShort: '这里还没有可压缩的内容。',
    failure: {
      passing: '模型过载或无法连接，重试几次都没有成功。你的消息还在，可以让我再试一次。',
      key: '模型服务商拒绝了 API 密钥。管理员可以用 `steward doctor` 检查。',
      billing: '模型服务商账户余额不足或已达消费上限，需要管理员处理。',
      unknown_model: '服务商没有配置中的这个模型。管理员可以用 `steward doctor` 检查。',
      too_long: '内容超出了模型一次能读的长度。请少发一些，或用 `!new` 重新开始。',
      rejected: '模型服务商拒绝了这次请求。',
    },
  },
);
