// What a registry entry may not name, since with it the entry's own text would become code.

const PROGRAMS = [
  /(a|ba|da|z|k|c|tc|fi|mk|rba)?sh|pwsh|powershell|cmd|nu|busybox/,
  /node(js)?|deno|bunx?|tsx|python|pypy|perl|ruby|php|lua|java|osascript|g?awk|sed|go|cargo|make/,
  /np[mx]|pnp[mx]|yarn|uvx?|pipx?|brew|conda/,
  /env|sudo|doas|su|xargs|find|nohup|timeout|ssh|git|curl|wget|rm|docker|podman|tmux|nexus/,
];
const PROGRAM = new RegExp(`^(${PROGRAMS.map(({ source }) => source).join('|')})[\\d.]*(\\.exe)?$`, 'i');

const VARIABLES = [
  // Where programs, libraries and settings are found.
  /.*PATH|.*HOME|.*_CONFIG(_DIR|_FILE)?|TMPDIR|PWD|XDG_.*|LD_.*|DYLD_.*|GLIBC_.*|OPENSSL_.*/,
  // What shells and other tools run.
  /SHELL(OPTS)?|ENV|BASH.*|ZDOTDIR|IFS|PS\d|PROMPT_COMMAND|EDITOR|VISUAL|.*PAGER|BROWSER|LESS.*|.*ASKPASS/,
  /(NODE|NPM|BUN|DENO|YARN|UV|PIP|GIT|SSH|JAVA|JDK|DOTNET|CORECLR)_.*|(PYTHON|PERL|RUBY).*/,
  // Where the user's keys would be sent, and whom to trust with them.
  /.*_PROXY|.*_BASE_URL|.*_API_BASE|.*_ENDPOINT|SSL.*|.*_CA_BUNDLE/,
  // What agents themselves run.
  /(.*_)?(COMMAND|CMD|SHELL|EXEC(UTABLE)?|BIN(ARY)?|CONFIG|MCP|HOOKS?|PLUGINS?|EXTENSIONS?)(_.*)?/,
  /NEXUS.*|TMUX.*/,
];
const VARIABLE = new RegExp(`^(${VARIABLES.map(({ source }) => source).join('|')})$`, 'i');

export function isGeneralProgram(name: string): boolean {
  return PROGRAM.test(name);
}

export function isReservedVariable(name: string): boolean {
  return VARIABLE.test(name);
}
