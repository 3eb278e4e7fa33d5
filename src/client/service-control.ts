// Installing and removing the services that start the daemon, and the web page, at login.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { nexusScript } from '../install/build.js';
import { makePrivateDirectory } from '../install/home.js';
import { serviceText, webServiceText } from '../install/service-text.js';
import { findService, serviceFile, type ServiceFile, type ServiceJob } from '../install/service.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import type { Installed, Uninstalled } from '../protocol/service.js';
import { pick } from '../system/environment.js';
import { nodeProgram } from '../system/programs.js';
import { firstLine, sentence } from '../text/words.js';
import type { Calls } from './calls.js';
import { daemonStatus } from './daemon-control.js';
import type { ServiceOptions } from './options.js';

type Command = [string, ...string[]];

/** What a daemon needs, and a service manager may not give it. None is a secret. */
const KEPT = ['PATH', 'SHELL', 'LANG', 'TZ', 'TMUX_TMPDIR', 'XDG_CONFIG_HOME', 'NEXUS_PORTABLE'];
const ANSWER_MS = 60_000;
const RELOAD_TRIES = 20;
const RELOAD_MS = 250;

export async function installService(
  calls: Calls,
  { restore = false, web = false }: ServiceOptions,
): Promise<Installed> {
  const { home, env } = calls.caller;
  // Its real path is in the name.
  makePrivateDirectory(home);
  // It refuses whoever may not open the page's port, before anything is written.
  if (web) await calls.call('devices', {});
  const service = serviceFile(home, env);
  const page = web ? serviceFile(home, env, 'web') : undefined;
  const isKnown = checkOwn(calls, 'daemon');
  const isPageKnown = web && checkOwn(calls, 'web');
  const choices = { node: nodeProgram(env), nexus: resolve(nexusScript()), restore };
  const variables = { ...pick(env, (name) => KEPT.includes(name)), NEXUS_HOME: home };
  const odd = Object.entries({ ...choices, ...variables, ...(page && { HOME: page.file }) }).find(([, value]) =>
    /\p{Cc}/u.test(String(value)),
  );
  if (odd) throw new NexusError('bad_usage', `${odd[0]} has a control character, which a service cannot. Change that.`);
  write(service, serviceText({ ...service, ...choices, env: variables }));
  if (page) write(page, webServiceText({ ...page, ...choices, env: variables }, service));
  else await removePage(calls);

  // launchd keeps a file as it first read it.
  const isLaunchd = service.manager === 'launchd';
  const isPageEnding = isLaunchd && isPageKnown && page !== undefined && !(await tell(unloading(page), env));
  if (isLaunchd && isKnown) await tell(unloading(service), env);
  const refusal = (await tell(loading(service, 'start'), env)) ?? (page && (await loadPage(page, isPageEnding, env)));
  await calls.call('serviceChanged', {});
  const problem = refusal ? `${refusal} ${adviceOn(service, page)}` : null;
  return { ...service, restore, ...(page && { web: { name: page.name, file: page.file } }), problem };
}

/** A daemon that runs goes on, or is replaced by one outside the service. */
export async function uninstallService(calls: Calls): Promise<Uninstalled> {
  const { running, service } = await daemonStatus(calls.caller);
  // First, so that the port closes whatever has become of the daemon's file.
  const page = await removePage(calls);
  checkOwn(calls, 'daemon');
  if (!service) return { removed: page ? { ...page, restore: false } : null };
  const { env } = calls.caller;
  // While the file still says to spare the agents. A manager that never took it refuses, which changes nothing.
  for (const command of unloading(service)) await tell([command], env);
  await remove(service, env);
  if (running) await calls.call('serviceChanged', {});
  return { removed: service };
}

/** Resolves with what it removed. A file of that name that is not Nexus's is in nobody's way, and stays. */
async function removePage({ caller: { home, env } }: Calls): Promise<ServiceFile | undefined> {
  if (!findService(home, env, 'web')) return undefined;
  const page = serviceFile(home, env, 'web');
  for (const command of unloading(page)) await tell([command], env);
  await remove(page, env);
  return page;
}

/** launchctl's bootout may return while the server still runs, and until that has ended the label cannot be loaded. */
async function loadPage(page: ServiceFile, isEnding: boolean, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  for (let triesLeft = isEnding ? RELOAD_TRIES : 1; ; await delay(RELOAD_MS)) {
    // A server that runs already may be of an earlier build.
    const refusal = await tell(loading(page, 'restart'), env);
    if (!refusal || --triesLeft === 0) return refusal;
  }
}

function write(service: ServiceFile, text: string): void {
  change(service, 'written', () => {
    mkdirSync(dirname(service.file), { recursive: true });
    writeFileSync(service.file, text, { mode: 0o644 });
  });
}

async function remove(service: ServiceFile, env: NodeJS.ProcessEnv): Promise<void> {
  change(service, 'removed', () => rmSync(service.file));
  if (service.manager === 'systemd') await tell([['systemctl', '--user', 'daemon-reload']], env);
}

/** Whether there is a file already. */
function checkOwn({ caller: { home, env } }: Calls, job: ServiceJob): boolean {
  const { file } = serviceFile(home, env, job);
  if (findService(home, env, job)) return true;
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

function loading({ manager, name, file }: ServiceFile, start: 'start' | 'restart'): Command[] {
  if (manager === 'launchd') return [['launchctl', 'bootstrap', `gui/${process.getuid?.()}`, file]];
  // By its path, since the manager's XDG_CONFIG_HOME need not be this shell's.
  return [['daemon-reload'], ['enable', file], [start, name]].map((words) => ['systemctl', '--user', ...words]);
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

function adviceOn(service: ServiceFile, page?: ServiceFile): string {
  if (service.manager === 'launchd') return 'launchd reads the file at your next login to the desktop.';
  const enable = quote(['systemctl', '--user', 'enable', '--now', service.file, ...(page ? [page.file] : [])]);
  const commands = `"nexus daemon start"${page ? ' and "nexus web --no-pair &"' : ''}`;
  return `From a login that has a systemd user manager, run: ${enable}\nWithout systemd, put ${commands} in your login profile.`;
}
