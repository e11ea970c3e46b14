#compdef stackcollapse-fw
# The options come from --help, so they cannot fall behind the program.
local -a subcommands=(top annotate diff check record doctor) specs match mbegin mend
local -a subcommand=(${${words[2,CURRENT-1]}:*subcommands})
local line action
for line in ${(f)"$($words[1] $subcommand[1] --help)"}; do
    [[ $line =~ '^  (-., )?(--[a-z-]+)( [^ ]+)? +(.*)$' ]] || continue
    case $match[2]$match[3] in
    --format*) action=':format:(folded svg html pprof speedscope trace json cbor script)' ;;
    *\|*) action=":value:(${${match[3]# }//|/ })" ;;
    *FILE | *DIR | *DEV) action=':file:_files' ;;
    *\ *) action=':value: ' ;;
    *) action='' ;;
    esac
    specs+=("*$match[2][${match[4]//[\[\]]/}]$action")
done
(( CURRENT == 2 )) && compadd -a subcommands
_arguments $specs '*:file:_files'
