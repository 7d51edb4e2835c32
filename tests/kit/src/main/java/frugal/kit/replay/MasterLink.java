package frugal.kit.replay;

import java.io.IOException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** One application master's calls to the ResourceManager, made under its attempt's token. */
public final class MasterLink {
  private final Manager manager;
  private final ApplicationAttemptId attempt;
  private final UserGroupInformation user;
  private int responseId;

  MasterLink(Manager manager, ApplicationAttemptId attempt, int keyId) {
    this.manager = manager;
    this.attempt = attempt;
    user = UserGroupInformation.createRemoteUser(attempt.toString());
    user.addTokenIdentifier(new AMRMTokenIdentifier(attempt, keyId));
  }

  public RegisterApplicationMasterResponse register() throws IOException, YarnException {
    responseId = 0;
    var request = RegisterApplicationMasterRequest.newInstance("127.0.0.1", -1, "");
    return Manager.as(user, () -> service().registerApplicationMaster(request));
  }

  /** Numbers the request and sends it. The scheduler keeps its rows, so they cannot be reused. */
  public AllocateResponse allocate(AllocateRequest request) throws IOException, YarnException {
    request.setResponseId(responseId);
    try {
      AllocateResponse response = Manager.as(user, () -> service().allocate(request));
      responseId = response.getResponseId();
      return response;
    } catch (NullPointerException e) {
      // Under any scheduler, DefaultAMSProcessor throws this if the application is removed during
      // the call. A real ApplicationMaster calls again, and hears that its attempt is gone.
      if (manager.context().getRMApps().get(attempt.getApplicationId()).isAppInCompletedStates()) {
        throw new ApplicationAttemptNotFoundException(attempt + " ended during its call.", e);
      }
      throw e;
    }
  }

  /** Returns whether the outcome is stored; until then the master must call again. */
  public boolean unregister(FinalApplicationStatus status, String diagnostics)
      throws IOException, YarnException {
    var request = FinishApplicationMasterRequest.newInstance(status, diagnostics, "");
    return Manager.as(user, () -> service().finishApplicationMaster(request)).getIsUnregistered();
  }

  private ApplicationMasterProtocol service() {
    return manager.context().getApplicationMasterService();
  }
}
