import { NexusError } from '../../protocol/errors.js';

// Each script hands the words up to the cursor back to Nexus, and falls back to file names. One that names its shell
// gets a tab and a description after each word. A word that ends in "/" is a scope, which no space follows.
const SCRIPTS = new Map(
  Object.entries({
    bash: `_nexus() {
  local IFS=$'\\n' word
  COMPREPLY=()
  while read -r word; do
    [[ $word == */ ]] && compopt -o nospace 2>/dev/null
    [[ -n $word ]] && printf -v word %q "$word" && COMPREPLY+=("\${word//\\\\,/,}")
  done <<<"$(nexus autocomplete --words "\${COMP_WORDS[*]:0:COMP_CWORD+1}" 2>/dev/null)"
}
complete -o default -F _nexus nexus`,
    zsh: `_nexus() {
  local -a found values labels layout
  found=(\${(f)"$(nexus autocomplete zsh --words "\${(F)words[1,CURRENT]}" 2>/dev/null)"})
  (( $#found )) || { _files; return }
  values=(\${found%%$'\\t'*})
  labels=(\${found/$'\\t'/  -- })
  [[ $found == *$'\\t'* ]] && layout+=(-l)
  [[ $values[1] == */ ]] && layout+=(-S '')
  compadd -V nexus "\${layout[@]}" -d labels -a values
}
compdef _nexus nexus`,
    fish: `function __nexus_complete
    set -l before (printf '%s\\n' (commandline -opc) | string collect -N)
    set -l partial (commandline -ct)
    set -g __nexus_found (nexus autocomplete fish --words "$before$partial" 2>/dev/null)
    set -q __nexus_found[1]
end
complete -c nexus -e
complete -c nexus -n __nexus_complete -f -k -a '$__nexus_found'`,
  }),
);

export const SHELLS = [...SCRIPTS.keys()];

export function completionScript(shell: string): string {
  const script = SCRIPTS.get(shell);
  if (script) return script;
  throw new NexusError('bad_usage', `There is no completion for ${JSON.stringify(shell)}. Name bash, zsh or fish.`);
}
