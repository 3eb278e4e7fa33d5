// Makes one world reachable from another, as a machine. Only `createMachine` and `linkedMachine` need vitest.
// Whatever a way starts ends with the two worlds. Close the one that dials first, or it dials the other back to life.
import { mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { shellWord } from '../../src/system/shell-word.js';
import type { Machine } from '../../src/protocol/machine.js';
import { pick } from '../../src/system/environment.js';
import { findProgram } from '../../src/system/programs.js';
import { setUpSsh, type SshFiles } from './machines/sshd.js';
import { Wire } from './machines/wire.js';
import { installStandIn } from './stand-in/install.js';
import { World } from './world.js';

/** What a login has before it reads a file. The rest of a world's variables, such as NEXUS_HOME, are in its .profile. */
const AT_LOGIN = /^(HOME|SHELL|LANG|TMPDIR|TMUX_TMPDIR|XDG_RUNTIME_DIR)$/;

export interface WayOptions {
  /**
   * `container`: a prefix whose arguments no shell splits again, and the quickest. `ssh`: a plain destination, through
   * a real sshd. `ssh-command`: the same as `--command "ssh -F CONFIG NAME"`.
   */
  style?: 'container' | 'ssh' | 'ssh-command';
  /** False leaves out the wire's process, and with it all that `wire` does. */
  wired?: boolean;
  /** Its PATH is then one directory, `only` in its root, with these programs and the few that a login needs. */
  only?: string[];
  /** Laid over what a login starts with. */
  env?: Record<string, string>;
}

/** How one world reaches another. */
export interface Way {
  name: string;
  far: World;
  wire: Wire;
  /** Runs a program over there. */
  prefix: string[];
  /** What follows `nexus machine add`. */
  addArgs: string[];
  /** Undefined for a container. */
  ssh: SshFiles | undefined;
  /** Runs `nexus machine add`, which must succeed. Unless the flags say otherwise, `far` knows this one as `laptop`. */
  add(this: void, ...flags: string[]): Promise<Machine>;
}

/** Writes the world's variables to its .profile. Call it again after changing them. */
export function writeProfile(world: World) {
  const lines = Object.entries(world.env).map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  return world.write(join(world.home, '.profile'), lines.join(''));
}

/** Lets `here` reach `far` by a name. It adds no machine yet. */
export function openWay(here: World, far: World, name: string, options: WayOptions = {}): Way {
  const { style = 'container', wired = true } = options;
  const directory = mkdtempSync(join(far.root, 'way-'));
  const wire = new Wire(directory);
  const through = wired ? wire.prefix : [];
  if (options.only) far.env.PATH = directoryWith(far, ['sh', 'sleep', ...options.only]);
  const PATH = options.only ? far.env.PATH! : '/usr/bin:/bin';
  const env = { ...pick(far.env, (variable) => AT_LOGIN.test(variable)), PATH, ...options.env };
  writeProfile(far);
  const ssh = style === 'container' ? undefined : setUpSsh(here, far, name, { directory, through, env });
  const prefix = ssh
    ? ['ssh', '-F', ssh.config, name]
    : [...through, 'env', '-i', ...Object.entries(env).map((pair) => pair.join('='))];
  const addArgs = style === 'ssh' ? [name] : [name, '--command', prefix.map(shellWord).join(' ')];
  const add = (...flags: string[]) =>
    here.json<Machine>('machine', 'add', ...addArgs, ...(flags.includes('--as') ? [] : ['--as', 'laptop']), ...flags);
  return { name, far, wire, prefix, addArgs, ssh, add };
}

function directoryWith(world: World, programs: string[]) {
  const directory = world.directory('only');
  for (const program of programs) symlinkSync(findProgram(program, world.env)!, join(directory, program));
  return directory;
}

/** A new world with the stand-in harness, which `here` can reach. It ends with the current test, and `here` before it. */
export function createMachine(here: World, name = 'box', options?: WayOptions) {
  const far = new World();
  onTestFinished(async () => {
    await here.close();
    await far.close();
  });
  installStandIn(far);
  return openWay(here, far, name, options);
}

/** The same, with its link up. */
export async function linkedMachine(here: World, name = 'box', options?: WayOptions) {
  const way = createMachine(here, name, options);
  await way.add();
  return way;
}
