// Installing and removing the service that starts the daemon at login.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { nexusScript } from '../install/build.js';
import { makePrivateDirectory } from '../install/home.js';
import { serviceText } from '../install/service-text.js';
import { findService, serviceFile, type ServiceFile } from '../install/service.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import type { Installed, Uninstalled } from '../protocol/service.js';
import { pick } from '../system/environment.js';
import { nodeProgram } from '../system/programs.js';
import { firstLine, sentence } from '../text/words.js';
import type { Calls } from './calls.js';
import { daemonStatus } from './daemon-control.js';

type Command = [string, ...string[]];

/** What a daemon needs, and a service manager may not give it. None is a secret. */
const KEPT = ['PATH', 'SHELL', 'LANG', 'TZ', 'TMUX_TMPDIR', 'XDG_CONFIG_HOME', 'NEXUS_PORTABLE'];
const ANSWER_MS = 60_000;

export async function installService(calls: Calls, restore: boolean): Promise<Installed> {
  const { home, env } = calls.caller;
  // Its real path is in the name.
  makePrivateDirectory(home);
  const service = serviceFile(home, env);
  const isKnown = checkOwn(calls);
  const choices = { node: nodeProgram(env), nexus: resolve(nexusScript()), restore };
  const variables = { ...pick(env, (name) => KEPT.includes(name)), NEXUS_HOME: home };
  const odd = Object.entries({ ...choices, ...variables }).find(([, value]) => /\p{Cc}/u.test(String(value)));
  if (odd) throw new NexusError('bad_usage', `${odd[0]} has a control character, which a service cannot. Change that.`);
  change(service, 'written', () => {
    mkdirSync(dirname(service.file), { recursive: true });
    writeFileSync(service.file, serviceText({ ...service, ...choices, env: variables }), { mode: 0o644 });
  });

  // launchd keeps the file as it first read it.
  if (isKnown && service.manager === 'launchd') await tell(unloading(service), env);
  const refusal = await tell(loading(service), env);
  await calls.call('serviceChanged', {});
  return { ...service, restore, problem: refusal ? `${refusal} ${adviceOn(service)}` : null };
}

/** A daemon that runs goes on, or is replaced by one outside the service. */
export async function uninstallService(calls: Calls): Promise<Uninstalled> {
  checkOwn(calls);
  const { running, service } = await daemonStatus(calls.caller);
  if (!service) return { removed: null };
  const { env } = calls.caller;
  // While the file still says to spare the agents. A manager that never took it refuses, which changes nothing.
  for (const command of unloading(service)) await tell([command], env);
  change(service, 'removed', () => rmSync(service.file));
  if (service.manager === 'systemd') await tell([['systemctl', '--user', 'daemon-reload']], env);
  if (running) await calls.call('serviceChanged', {});
  return { removed: service };
}

/** Whether there is a file already. */
function checkOwn({ caller: { home, env } }: Calls): boolean {
  const { file } = serviceFile(home, env);
  if (findService(home, env)) return true;
  if (!isThere(file)) return false;
  throw new NexusError('not_possible', `${file} was not written by Nexus, so it stays as it is. Move it away first.`);
}

function isThere(file: string): boolean {
  try {
    return Boolean(lstatSync(file));
  } catch {
    return false;
  }
}

function change({ file }: ServiceFile, how: string, act: () => void): void {
  try {
    act();
  } catch (error) {
    throw new NexusError('disk', `${file} could not be ${how} (${messageOf(error)}). Check its directory.`);
  }
}

function loading({ manager, name, file }: ServiceFile): Command[] {
  if (manager === 'launchd') return [['launchctl', 'bootstrap', `gui/${process.getuid?.()}`, file]];
  // By its path, since the manager's XDG_CONFIG_HOME need not be this shell's.
  return [['daemon-reload'], ['enable', file], ['start', name]].map((words) => ['systemctl', '--user', ...words]);
}

function unloading({ manager, name }: ServiceFile): Command[] {
  if (manager === 'launchd') return [['launchctl', 'bootout', `gui/${process.getuid?.()}/${name}`]];
  return [
    ['stop', name],
    ['disable', name],
  ].map((words) => ['systemctl', '--user', ...words]);
}

/** Resolves with the first refusal. */
async function tell(commands: Command[], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const options = { env, extendEnv: false, cwd: '/', stdin: 'ignore', reject: false, timeout: ANSWER_MS } as const;
  for (const [program, ...args] of commands) {
    const { failed, code, stderr, shortMessage = '' } = await execa(program, args, options);
    if (code === 'ENOENT') return `There is no ${program}.`;
    if (failed) return `${program} failed: ${sentence(firstLine(stderr || shortMessage))}`;
  }
  return undefined;
}

function adviceOn(service: ServiceFile): string {
  if (service.manager === 'launchd') return 'launchd reads the file at your next login to the desktop.';
  const enable = quote(['systemctl', '--user', 'enable', '--now', service.file]);
  return `From a login that has a systemd user manager, run: ${enable}\nWithout systemd, put "nexus daemon start" in your login profile.`;
}
