version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_MESSAGE
    - COMMENT_RPC
    - COMMENT_SERVICE
  except:
    # Update is also what files and recordings yield, so it is not named for an RPC.
    - RPC_RESPONSE_STANDARD_NAME
