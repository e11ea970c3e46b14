# shellcheck shell=bash
# The options come from --help, so they cannot fall behind the program.
_stackcollapse_fw() {
    local current=$2 previous=$3 word subcommand=() choices=''
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case $word in top | annotate | diff | check | record | doctor) subcommand=("$word") && break ;; esac
    done
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $previous:$current in
    --format:*) choices='folded svg html pprof speedscope trace json cbor script' ;;
    --sort:*) choices='self total' ;;
    --by:*) choices='share time' ;;
    --dtr:* | --rts:*) choices='on off' ;;
    *:-*) choices=$("$1" "${subcommand[@]}" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p') ;;
    *) [ "$COMP_CWORD" != 1 ] || choices='top annotate diff check record doctor' ;;
    esac
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(
        compgen -W "$choices" -- "$current"
        [ "$COMP_CWORD" != 1 ] || compgen -f -- "$current"
    )
}
complete -o default -o filenames -F _stackcollapse_fw stackcollapse-fw
