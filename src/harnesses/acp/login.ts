// An agent's own instructions for a login. Nexus never logs in by itself: `authenticate` may change the user's settings.
import { quote } from 'shell-quote';
import * as z from 'zod';
import { oneLine } from '../../text/strings.js';
import { sentence } from '../../text/words.js';
import type { RemoteError } from '../../transport/rpc.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import { causeOf } from './errors.js';

const run = z.object({ args: listOf(z.string()), env: z.record(z.string().regex(/^\w+$/), z.string()).catch({}) });
const method = run.extend({
  name: z.string(),
  description: text,
  type: text,
  // The rest are drafts of the protocol that agents still send.
  vars: listOf(z.object({ name: z.string() })),
  varName: text,
  link: text,
  _meta: maybe(z.object({ 'terminal-auth': maybe(run.extend({ command: z.string() })) })),
});

export type LoginMethod = z.infer<typeof method>;

export const loginMethods = listOf(method);

/** What to tell a person, with no full stop. A method of the type `terminal` adds its arguments to `invocation`. */
export function loginAdvice(error: RemoteError, offered: LoginMethod[], invocation: string[] = []): string {
  const given = z.object({ authMethods: loginMethods }).safeParse(error.data).data?.authMethods ?? [];
  const ways = (given.length > 0 ? given : offered).map((each) => describe(each, invocation));
  const said = causeOf(error).replace(/^Authentication required[.:]?\s*/i, '');
  return [
    `needs a login${said ? `: ${sentence(said)}` : '.'}`,
    ...ways,
    `Log in ${ways.length > 0 ? 'outside Nexus' : 'with its own CLI'}, then try again`,
  ].join('\n');
}

function describe(method: LoginMethod, invocation: string[]): string {
  const { name, description, vars, varName, link } = method;
  const variables = [...vars.map((each) => each.name), ...(varName ? [varName] : [])];
  const command = commandOf(method, invocation);
  const steps = [
    description && description !== name && sentence(description),
    variables.length > 0 && `Set ${variables.join(', ')}.`,
    link && `See ${link}`,
    command && `Run: ${command}`,
  ].filter(Boolean);
  return `- ${oneLine(steps.length > 0 ? `${name}: ${steps.join(' ')}` : name)}`;
}

function commandOf(method: LoginMethod, invocation: string[]): string | undefined {
  const whole = method._meta?.['terminal-auth'];
  if (!whole && (method.type !== 'terminal' || invocation.length === 0)) return undefined;
  const { args, env } = whole ?? method;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quote([value])}`);
  return [...variables, quote([...(whole ? [whole.command] : invocation), ...args])].join(' ');
}
