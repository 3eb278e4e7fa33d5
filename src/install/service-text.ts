// A service only starts the daemon, as any command does. So it cannot lose a race to one, nor fight an upgrade. What
// replaces a daemon that has died, whoever started it, is its guard.
import { stampOf, type ServiceChoices, type ServiceFile } from './service.js';

export interface ServiceSpec extends ServiceFile, ServiceChoices {
  env: Record<string, string>;
}

/** An upgrade may move Node or Nexus, and then the PATH has to find it. */
const RUN = 'run() { if test -e "$node" && test -e "$bin"; then "$node" "$bin" "$@"; else nexus "$@"; fi; }';

export function serviceText(spec: ServiceSpec): string {
  return spec.manager === 'systemd' ? unit(spec) : plist(spec);
}

function command({ node, nexus }: ServiceSpec, script: string): string[] {
  return ['/bin/sh', '-c', `node=$1 bin=$2; ${RUN}; ${script}`, 'nexus', node, nexus];
}

/** An agent that does not come back is no failure of the daemon's, so it must not have the service tried again. */
function start(spec: ServiceSpec): string[] {
  const andRestore = spec.restore ? ' && { run restore || true; }' : '';
  // A home that has been moved or deleted is not made anew.
  return command(spec, `test -d "$NEXUS_HOME" || exit 0; run daemon start${andRestore}`);
}

function unit(spec: ServiceSpec): string {
  const word = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  const line = (words: string[]): string => words.map((each) => word(each.replace(/\$/g, '$$$$'))).join(' ');
  return `# ${stampOf(spec)}
[Unit]
Description=Nexus daemon
StartLimitIntervalSec=300
StartLimitBurst=5

[Service]
${Object.entries(spec.env)
  .map(([name, value]) => `Environment=${word(`${name}=${value}`)}`)
  .join('\n')}
ExecStart=${line(start(spec))}
ExecStop=${line(command(spec, 'run daemon stop'))}
RemainAfterExit=yes
Restart=on-failure
RestartSec=10
# Agents and tmux servers that the daemon starts are in this unit too, and outlive it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function plist(spec: ServiceSpec): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  const nested = (lines: string[]): string => lines.map((line) => `    ${line}`).join('\n');
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${stampOf(spec)} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(spec.name)}
  <key>ProgramArguments</key>
  <array>
${nested(start(spec).map(string))}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${nested(Object.entries(spec.env).map(([name, value]) => `<key>${name}</key>${string(value)}`))}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
}
