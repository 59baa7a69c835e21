import { defineMessages } from './language.ts';

export const variableMessages = defineMessages(
  {
    withheld: (name: string, client: string) =>
      `${name} belongs to the install, and is not given to a service that a client sets up for itself. Set ${name} in clients/${client}/.env, or list it under shared_variables in steward.yaml to give it to every client.`,
  },
  {
    withheld: (name, client) =>
      `${name} 属于整个安装，不会交给客户自行配置的服务。请在 clients/${client}/.env 中设置 ${name}；如果要给所有客户使用，请把它列在 steward.yaml 的 shared_variables 下。`,
  },
);
