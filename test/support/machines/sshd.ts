// A real OpenSSH server with no port: the client runs it as its ProxyCommand.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { execaSync } from 'execa';
import { shellWord } from '../../../src/system/shell-word.js';
import { findProgram } from '../../../src/system/programs.js';
import type { World } from '../world.js';

function openSsh(program: string) {
  const found = findProgram(program, { PATH: [process.env.PATH, '/usr/sbin', '/usr/local/sbin'].join(delimiter) });
  if (!found) throw new Error(`These tests need ${program}. Install openssh-client and openssh-server.`);
  return found;
}

/** Makes a key in place of any that is there, and returns its public half. */
export function makeKey(file: string, passphrase = '') {
  rmSync(file, { force: true });
  execaSync(openSsh('ssh-keygen'), ['-q', '-t', 'ed25519', '-N', passphrase, '-C', '', '-f', file]);
  return readFileSync(`${file}.pub`, 'utf8');
}

/** For one who is not root, scripts/offline.sh maps them to it. sshd would then try what only a true root may. */
function trueSelf() {
  const outside = (map: string) => existsSync(map) && /^\s*0 +([1-9]\d*) +1\s*$/.exec(readFileSync(map, 'utf8'))?.[1];
  const [uid, gid] = [outside('/proc/self/uid_map'), outside('/proc/self/gid_map')];
  if (!uid || !gid) return undefined;
  return { name: execaSync('id', ['-un', uid]).stdout, prefix: ['unshare', `--map-user=${uid}`, `--map-group=${gid}`] };
}

export interface SshFiles {
  /** The client's, for `ssh -F`. */
  config: string;
  key: string;
  knownHosts: string;
  serverConfig: string;
  hostKey: string;
  authorizedKeys: string;
}

/** `through` is put before sshd. `env` is what a login starts with. */
export function setUpSsh(
  here: World,
  far: World,
  name: string,
  { directory, through, env }: { directory: string; through: string[]; env: Record<string, string> },
): SshFiles {
  const user = trueSelf();
  if (!user && process.getuid?.() === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true });
  const key = join(directory, 'key');
  const hostKey = join(directory, 'host-key');
  const authorizedKeys = far.write(join(directory, 'authorized-keys'), makeKey(key));
  const knownHosts = far.write(join(directory, 'known-hosts'), `${name} ${makeKey(hostKey)}`);
  const variables = Object.entries(env).map(([variable, value]) => JSON.stringify(`${variable}=${value}`));
  const serverConfig = far.write(
    join(directory, 'sshd-config'),
    `HostKey ${hostKey}
AuthorizedKeysFile ${authorizedKeys}
UsePAM no
StrictModes no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv ${variables.join(' ')}
`,
  );
  const server = [
    ...through,
    ...(user?.prefix ?? []),
    openSsh('sshd'),
    '-i',
    '-f',
    serverConfig,
    '-E',
    join(directory, 'sshd.log'),
  ];
  here.write(
    `ssh/hosts/${name}`,
    `Host ${name}
  ProxyCommand ${server.map(shellWord).join(' ')}
  User ${user?.name ?? userInfo().username}
  IdentityFile ${key}
  UserKnownHostsFile ${knownHosts}
`,
  );
  return { config: clientConfig(here), key, knownHosts, serverConfig, hostKey, authorizedKeys };
}

/** The world's `ssh` reads this file alone, in which a destination that was not set up leads nowhere. */
export function clientConfig(world: World) {
  const config = join(world.root, 'ssh/config');
  if (existsSync(config)) return config;
  world.program('ssh', `exec ${shellWord(openSsh('ssh'))} -F ${shellWord(config)} "$@"`);
  return world.write(
    config,
    `Include ${world.root}/ssh/hosts/*
Host *
  ProxyCommand false
  IdentityAgent none
  IdentitiesOnly yes
  GlobalKnownHostsFile /dev/null
  UpdateHostKeys no
  KexAlgorithms curve25519-sha256
`,
  );
}
