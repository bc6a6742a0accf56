# Tests an AI agent in simulated tool worlds, and gates a merge request on what it did.
# Include this file, and extend `.ironhide`. A variable that is left empty leaves ironhide.toml in
# force. See docs/ci.md.

.ironhide:
  image: rust:1
  interruptible: true
  # A branch pipeline knows no target branch, and would be judged against its own baseline.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: ironhide-$CI_JOB_NAME_SLUG
    paths: [.ironhide-build/]
    when: always
  script:
    - |
      # Install Ironhide
      fail() { echo "error: $1" >&2; exit 2; }
      if [ -n "${IRONHIDE_BINARY:-}" ]; then
        ironhide=$(command -v -- "$IRONHIDE_BINARY") || fail "IRONHIDE_BINARY names no program"
        ironhide=$(cd "$(dirname "$ironhide")" && pwd)/$(basename "$ironhide")
      elif [ -n "${IRONHIDE_RELEASE:-}" ]; then
        case $(uname -s) in
          Linux) system=unknown-linux-gnu ;;
          Darwin) system=apple-darwin ;;
          *) system=pc-windows-msvc ;;
        esac
        ending=-$(uname -m | sed s/arm64/aarch64/)-$system.tar.gz
        folder=$(mktemp -d)
        fetch() { curl --fail --silent --show-error --location --retry 3 --output "$folder/$1" --url "${IRONHIDE_RELEASE%/}/$1"; }
        fetch SHA256SUMS || fail "IRONHIDE_RELEASE is not the address of a release's files"
        line=$(grep -e " ironhide-[^/ ]*$ending\$" "$folder/SHA256SUMS") || fail "that release has no archive that ends in $ending"
        archive=${line##* }
        fetch "$archive" || fail "that release lacks its archive"
        sum=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$folder/$archive")
        [ "${sum%% *}" = "${line%% *}" ] || fail "that release's archive does not match its checksum"
        tar -xz --strip-components 1 -C "$folder" <"$folder/$archive"
        ironhide=$folder/ironhide
      else
        [ -n "${IRONHIDE_SOURCE:-}" ] || fail "set IRONHIDE_SOURCE to Ironhide's git repository, or IRONHIDE_RELEASE, or IRONHIDE_BINARY"
        # By commit, so that a branch that has moved is not served from the cache.
        commit=${IRONHIDE_VERSION:-}
        if [ "$(expr "x$commit" : 'x[0-9a-f]\{40\}$')" = 0 ]; then
          set -- HEAD
          [ -z "$commit" ] || set -- "refs/heads/$commit" "refs/tags/$commit" "refs/tags/$commit^{}"
          refs=$(git ls-remote --exit-code -- "$IRONHIDE_SOURCE" "$@") ||
            fail "IRONHIDE_SOURCE cannot be read, or has no such IRONHIDE_VERSION"
          commit=$(echo "$refs" | tail -n 1 | cut -f 1)
        fi
        root=$CI_PROJECT_DIR/.ironhide-build/$commit
        ironhide=$root/bin/ironhide
        if [ ! -x "$ironhide" ]; then
          rm -rf "$CI_PROJECT_DIR/.ironhide-build"
          # Away from the project, whose rust-toolchain.toml is not meant for this.
          (cd / && cargo install --locked --root "$root" --git="$IRONHIDE_SOURCE" --rev "$commit" ironhide)
        fi
      fi
    - |
      # Run the gate. It reads IRONHIDE_ADVISORY, IRONHIDE_BLOCK_ON, IRONHIDE_STRICT, IRONHIDE_SAMPLES, IRONHIDE_URL,
      # IRONHIDE_AGENT_ID, IRONHIDE_API_KEY, and IRONHIDE_COMMENT_TOKEN or else GITLAB_TOKEN, by itself.
      arguments=(ci "--out=$CI_PROJECT_DIR/ironhide-out")
      flag() { [ -z "$2" ] || arguments+=("--$1=$2"); }
      flags() { while IFS=$' \t\r' read -r line; do flag "$1" "$line"; done <<<"$2"; }
      flag adapter "${IRONHIDE_ADAPTER:-}"
      flag agent-factory "${IRONHIDE_AGENT_FACTORY:-}"
      flag mcp-agent "${IRONHIDE_MCP_AGENT:-}"
      flag agent-cmd "${IRONHIDE_AGENT_CMD:-}"
      flag agent-url "${IRONHIDE_AGENT_URL:-}"
      flag model "${IRONHIDE_MODEL:-}"
      flag base-url "${IRONHIDE_BASE_URL:-}"
      flag python "${IRONHIDE_PYTHON:-}"
      flags worlds "${IRONHIDE_WORLDS:-}"
      flags filter "${IRONHIDE_FILTER:-}"
      flag label "${IRONHIDE_LABEL:-}"
      flag runs "${IRONHIDE_RUNS:-}"
      flag comment "${IRONHIDE_COMMENT:-}"
      flag baseline-branch "${IRONHIDE_BASELINE_BRANCH:-}"
      case ${IRONHIDE_BASELINE:-} in
        *.json) flag baseline "$IRONHIDE_BASELINE" ;;
        *) flag baseline-branch "${IRONHIDE_BASELINE:-}" ;;
      esac
      (cd "$CI_PROJECT_DIR" && cd "${IRONHIDE_WORKING_DIRECTORY:-.}" && "$ironhide" "${arguments[@]}")
  artifacts:
    when: always
    paths: [ironhide-out/]
    reports:
      junit: ironhide-out/junit.xml
      dotenv: ironhide.env
