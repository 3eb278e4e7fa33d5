import type { Environment } from './programs.js';

const ASK_MS = 1000;
const MANAGER = ['org.freedesktop.login1', '/org/freedesktop/login1', 'org.freedesktop.login1.Manager'];

/** Whether systemd will end all that this login has started, once it is over. */
export async function logoutKills(env: Environment): Promise<boolean> {
  if (!env.XDG_SESSION_ID) return false;
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', timeout: ASK_MS } as const;
  const { stdout } = await execa('busctl', ['get-property', ...MANAGER, 'KillUserProcesses'], options);
  return stdout === 'b true';
}
