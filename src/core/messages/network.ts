import { defineMessages } from './language.ts';

export const networkMessages = defineMessages(
  {
    proxy: 'Proxy',
    invalid: (variable: string) =>
      `${variable} is not a usable proxy address. Write http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT.`,
    failure: {
      unreachable: (proxy: string, reason: string) => `the proxy ${proxy} does not answer: ${reason}`,
      login: (proxy: string) => `the proxy ${proxy} needs a valid user name and password`,
      refused: (proxy: string, reason: string) => `the proxy ${proxy} did not make the connection: ${reason}`,
    },
    answers: (proxy: string, variable: string) => `${proxy}, from ${variable}, accepts connections`,
    reaches: (proxy: string, variable: string, host: string) => `${proxy}, from ${variable}, connects to ${host}`,
    fix: (variable: string) =>
      `Check that the proxy is running and allows this service, and the address and login in ${variable}.`,
    loopback: {
      detail: 'NO_PROXY does not list this machine, so services on it are also reached through the proxy',
      fix: 'Add localhost,127.0.0.1,::1 to NO_PROXY.',
    },
    unstableNode: (version: string) => ({
      detail: `the SQLite library can crash when it was compiled on Node ${version}`,
      fix: 'Switch to Node 22, or to Node 24.18 or earlier, and install Steward again.',
    }),
  },
  {
    proxy: '代理',
    invalid: (variable) =>
      `${variable} 不是可用的代理地址。请写成 http://主机:端口、https://主机:端口 或 socks5://主机:端口。`,
    failure: {
      unreachable: (proxy, reason) => `代理 ${proxy} 没有响应：${reason}`,
      login: (proxy) => `代理 ${proxy} 需要正确的用户名和密码`,
      refused: (proxy, reason) => `代理 ${proxy} 未能建立连接：${reason}`,
    },
    answers: (proxy, variable) => `${proxy}（来自 ${variable}）可以连接`,
    reaches: (proxy, variable, host) => `${proxy}（来自 ${variable}）可以连接到 ${host}`,
    fix: (variable) => `请确认代理正在运行并允许访问该服务，再检查 ${variable} 中的地址、用户名和密码。`,
    loopback: {
      detail: 'NO_PROXY 没有列出本机，因此本机上的服务也会经过代理',
      fix: '请在 NO_PROXY 中加入 localhost,127.0.0.1,::1。',
    },
    unstableNode: (version) => ({
      detail: `在 Node ${version} 上编译的 SQLite 库可能崩溃`,
      fix: '请改用 Node 22，或 Node 24.18 及更早的版本，然后重新安装 Steward。',
    }),
  },
);
