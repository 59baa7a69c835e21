// What `steward doctor --live` says, in the terminal and in the operator's DM.
import { defineMessages, dollars, pluralize } from '../../core/messages/language.ts';

export const liveMessages = defineMessages(
  {
    offer: 'Test it live now, with real messages and model calls? It takes under a minute, and shows the cost first.',
    hint: 'To prove the set-up with real messages and model calls, run `steward doctor --live`.',
    hintAfterPairing:
      'Once you are the operator, `steward doctor --live` proves it with real messages and model calls.',
    starting: 'Running the live test. It ends within a minute.',
    plan: 'The live test calls each of these models twice:',
    planned: (model: string, usd: number, priced: boolean) =>
      `  ${model}: ${priced ? (usd ? `at most ${dollars(usd)}` : 'free') : `no price is set; at most ${dollars(usd)} at the dearest known price`}`,
    total: (usd: number) => `Together that costs at most ${dollars(usd)}.`,
    askToSpend: 'Call the models?',
    ownKey: (client: string) => `${client}'s own key`,

    steps: {
      post: 'post',
      stream: 'stream',
      upload: 'upload',
      card: 'card',
      cleanUp: 'clean-up',
      call: 'tool call',
      result: 'tool result',
    },
    liveTest: (platform: string) => `${platform} live test`,
    platforms: 'Platforms',
    models: 'Models',
    cost: 'Cost',
    otherChecks: 'Other checks',

    message: '**Steward live test**, from `steward doctor --live`. It will be deleted in a moment.',
    streamed: ['This line was added by an edit.', 'So was this one.'],
    status: 'Testing…',
    caption: '**Steward live test**: a file with a caption.',
    card: '**Steward live test**: a card. Its buttons do nothing.',
    buttons: ['Test button', 'Another one'],

    posted: (operator: string) => `Sent a DM to ${operator}.`,
    edited: (count: number) => `Edited the message ${count} times.`,
    uploaded: 'Sent a file with a caption.',
    shown: 'Showed a card with buttons.',
    removed: (count: number) => `Deleted ${pluralize(count, 'test message')}.`,
    nothingToRemove: 'Nothing to delete.',
    notRemoved: (count: number, reason: string) =>
      `${pluralize(count, 'test message')} could not be deleted: ${reason}`,
    mayRemain: 'A send was never confirmed, so a test message may remain.',
    noMessageId: 'The service answered "ok", but did not say which message it sent.',
    deleteByHand: 'Delete what is left of the test in the DM by hand.',
    degraded: (reason: string) => `It worked only in part: ${reason}`,
    called: 'The model called the tool.',
    answered: "The model answered with the tool's result.",
    noCall: (stop: string, said: string) => `The model made no tool call (stop: ${stop}). It said: "${said}"`,
    noResult: (stop: string, said: string) => `The answer lacks the tool's result (stop: ${stop}). It said: "${said}"`,
    spent: (usd: number, maxUsd: number, priced: boolean) =>
      `The model calls cost ${dollars(usd)}, of at most ${dollars(maxUsd)}.${priced ? '' : ' A model with no price was counted at the dearest.'}`,
    timedOut: (seconds: number) => `No answer within ${pluralize(seconds, 'second')}.`,
    notRun: {
      after: (step: string) => `Not run, because the ${step} failed.`,
      noTime: 'Not run, because the time was up.',
      interrupted: 'Not finished, because the test was interrupted.',
      declined: 'Not run, because you chose not to call them.',
      noOperator: 'Not run, because there is no operator on this platform to send to.',
    },

    fixes: {
      noOperator: (platform: string) =>
        `Run \`steward init --operator ${platform}:ID\`, or DM the running bot and run \`steward pair CODE --role operator\`.`,
      network:
        'Check the network. If this machine reaches the service only through a proxy, set HTTPS_PROXY in the ' +
        "home's .env; if one is set, check it and NO_PROXY.",
      slow: 'Run it again. If the service stays silent, check the network and HTTPS_PROXY.',
      slowModel:
        'Run it again: a local model may still be loading. If it stays silent, check the network and HTTPS_PROXY.',
      otherChecks: 'Run `steward doctor` without --live, which waits longer.',
      busy: 'The service is busy or failing. Run it again in a minute, and check its status page and any relay on the way.',
      refused: 'Check that the bot may send DMs to the operator. If it may, report this line as a bug in Steward.',
      degraded: 'Report this line as a bug in Steward.',
      key: (variable: string, file: string) => `Set ${variable} in ${file} to a valid key that may use this model.`,
      workspace: (variable: string, file: string) =>
        `Set ${variable} in ${file} to the id of the workspace that should pay. \`steward doctor\` lists those that it can see.`,
      region:
        "The provider does not serve this machine's region. Set HTTPS_PROXY in the home's .env, or choose another provider.",
      keyVariable: (provider: string) => `Name the key's variable in providers.${provider}.key.`,
      billing: "Add credit to the provider's account, or raise its spending limit.",
      model:
        'Under `models` in steward.yaml or client.yaml, name a model that this account can use. Check the address too.',
      tools: 'Choose a model that supports tool calls, and turn them on in its server (--jinja for llama.cpp).',
      rejected: "The provider's words above give the reason. Correct that setting, or choose another model.",
      reasoning: 'The model used up the short answer that this test allows. Run it again, or try it in `steward chat`.',
    },
  },
  {
    offer: '现在用真实的消息和模型调用做一次实测吗？不超过一分钟，会先说明费用。',
    hint: '运行 `steward doctor --live`，可以用真实的消息和模型调用验证设置。',
    hintAfterPairing: '成为管理员后，运行 `steward doctor --live`，可以用真实的消息和模型调用验证设置。',
    starting: '正在实测，一分钟内结束。',
    plan: '实测会把下列模型各调用两次：',
    planned: (model, usd, priced) =>
      `  ${model}：${priced ? (usd ? `最多 ${dollars(usd)}` : '免费') : `未配置价格，按已知最贵的价格算最多 ${dollars(usd)}`}`,
    total: (usd) => `合计最多 ${dollars(usd)}。`,
    askToSpend: '要调用这些模型吗？',
    ownKey: (client) => `${client} 自己的密钥`,

    steps: {
      post: '发消息',
      stream: '流式更新',
      upload: '上传文件',
      card: '卡片',
      cleanUp: '清理',
      call: '工具调用',
      result: '工具结果',
    },
    liveTest: (platform) => `${platform} 实测`,
    platforms: '聊天平台',
    models: '模型',
    cost: '费用',
    otherChecks: '其他检查',

    message: '**Steward 实测**，来自 `steward doctor --live`，稍后会自动删除。',
    streamed: ['这一行是编辑时加上的。', '这一行也是。'],
    status: '测试中…',
    caption: '**Steward 实测**：带说明的文件。',
    card: '**Steward 实测**：一张卡片，按钮没有任何作用。',
    buttons: ['测试按钮', '另一个按钮'],

    posted: (operator) => `已给 ${operator} 发送私信。`,
    edited: (count) => `已编辑该消息 ${count} 次。`,
    uploaded: '已发送带说明的文件。',
    shown: '已显示带按钮的卡片。',
    removed: (count) => `已删除 ${count} 条测试消息。`,
    nothingToRemove: '没有需要删除的消息。',
    notRemoved: (count, reason) => `有 ${count} 条测试消息未能删除：${reason}`,
    mayRemain: '有一次发送没有得到确认，可能留下了测试消息。',
    noMessageId: '服务答复了“ok”，但没有说明发出的是哪条消息。',
    deleteByHand: '请手动删除私信里剩下的测试消息。',
    degraded: (reason) => `只成功了一部分：${reason}`,
    called: '模型调用了工具。',
    answered: '模型用工具的结果作了回答。',
    noCall: (stop, said) => `模型没有调用工具（结束原因：${stop}）。它的回答是：“${said}”`,
    noResult: (stop, said) => `回答里没有工具的结果（结束原因：${stop}）。它的回答是：“${said}”`,
    spent: (usd, maxUsd, priced) =>
      `模型调用实际花费 ${dollars(usd)}，上限为 ${dollars(maxUsd)}。${priced ? '' : '未配置价格的模型按最贵的价格计算。'}`,
    timedOut: (seconds) => `${seconds} 秒内没有响应。`,
    notRun: {
      after: (step) => `未执行，因为“${step}”失败了。`,
      noTime: '未执行，因为时间已用完。',
      interrupted: '未完成，因为实测被中断了。',
      declined: '未执行，因为你选择了不调用。',
      noOperator: '未执行，因为这个平台上没有可以接收消息的管理员。',
    },

    fixes: {
      noOperator: (platform) =>
        `运行 \`steward init --operator ${platform}:ID\`，或私信正在运行的机器人，再运行 \`steward pair CODE --role operator\`。`,
      network:
        '请检查网络。如果本机要通过代理才能访问该服务，请在主目录的 .env 中设置 HTTPS_PROXY；如已设置，请检查它和 NO_PROXY。',
      slow: '请再运行一次。如果仍无响应，请检查网络和 HTTPS_PROXY。',
      slowModel: '请再运行一次，本地模型可能还在加载。如果仍无响应，请检查网络和 HTTPS_PROXY。',
      otherChecks: '请运行不带 --live 的 `steward doctor`，它会等得更久。',
      busy: '该服务繁忙或出了故障。请过一分钟再运行，并检查它的状态页和途经的中转服务。',
      refused: '请确认机器人有权给管理员发私信。如果有，请把这一行作为 Steward 的缺陷反馈。',
      degraded: '请把这一行作为 Steward 的缺陷反馈。',
      key: (variable, file) => `请在 ${file} 中把 ${variable} 设为有权使用该模型的有效密钥。`,
      workspace: (variable, file) =>
        `请在 ${file} 中把 ${variable} 设为承担费用的工作区 ID。\`steward doctor\` 会列出它能看到的工作区。`,
      region: '该服务商不向本机所在的地区提供服务。请在主目录的 .env 中设置 HTTPS_PROXY，或换一家服务商。',
      keyVariable: (provider) => `请在 providers.${provider}.key 中写明密钥的变量名。`,
      billing: '请给该服务商的账户充值，或提高消费上限。',
      model: '请在 steward.yaml 或 client.yaml 的 `models` 下填写该账户可用的模型，并核对服务地址。',
      tools: '请换用支持工具调用的模型，并在它的服务端启用工具调用（llama.cpp 需加 --jinja）。',
      rejected: '原因见上面服务商的答复。请更正相应设置，或换一个模型。',
      reasoning: '模型用完了实测允许的输出长度。请再运行一次，或在 `steward chat` 里试用。',
    },
  },
);

export type LiveMessages = typeof liveMessages.en;
