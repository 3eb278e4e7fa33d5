// Programs that start at their first use, and from then on serve whoever comes.
import { basename } from 'node:path';
import type { SharedTest } from './family.js';

const BY_NAME = (
  'tmux tmate screen zellij abduco dtach shpool wezterm-mux-server mosh-server ' +
  'ssh-agent gpg-agent dirmngr keyboxd dbus-daemon gnome-keyring-daemon ' +
  'watchman sccache adb conmon catatonit ollama limactl'
).split(' ');

const BY_COMMAND_LINE = [
  /^ssh: .*\[mux\]/,
  /^\S*emacs\S* .*--(bg-|fg-)?daemon/i,
  /^\S*git[ -](fsmonitor--daemon|credential-cache--daemon)/,
  /^bazel\(|\.(GradleDaemon|KotlinCompileDaemon)\b/,
  // A browser or an editor that was opened on the desktop, unlike one that a test drives.
  /^(\S*\/)?(firefox(-bin|-esr)?|chrome|chromium|brave|code)(?!\S)(?!.*-(headless|remote-debugging|marionette|type=))/,
];

/** `more` are the user's own, each a program's name or the name of the script that it runs. */
export function sharedServers(more: string[]): SharedTest {
  const added = more.map((name) => name.trim().toLowerCase());
  return (commandLine) => {
    const [program = '', script = ''] = commandLine.split(' ', 2).map((word) => basename(word).toLowerCase());
    return (
      BY_NAME.includes(program.replace(/:$/, '')) ||
      [program, script].some((name) => name !== '' && added.includes(name)) ||
      BY_COMMAND_LINE.some((pattern) => pattern.test(commandLine))
    );
  };
}
