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
  ignore_only:
    # Another project chose this service's name, and its empty messages need no names of their own.
    PACKAGE_VERSION_SUFFIX: [proto/rs]
    SERVICE_SUFFIX: [proto/rs]
    RPC_REQUEST_STANDARD_NAME: [proto/rs]
    RPC_REQUEST_RESPONSE_UNIQUE: [proto/rs]
